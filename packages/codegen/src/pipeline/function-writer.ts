// Writes finished machine functions to the module's emitter.

import type { AssemblySymbol } from "@ordo/assembler";
import { type Constant, constants, type LandingPadInstruction, type MetadataNode } from "@ordo/core";
import { VariableRanges } from "../debug/ranges.ts";
import { endOfPrologue, openingLocation } from "../debug/statements.ts";
import type { ModuleEmitter } from "../emit/module-emitter.ts";
import type { Reference } from "../machine/address.ts";
import type { MachineBlock } from "../machine/block.ts";
import type { MachineFunction } from "../machine/function.ts";
import type { CfiDirective, MachineInstruction } from "../machine/instruction.ts";
import { Pseudo } from "../machine/opcode.ts";
import type { Emission, MachineDescription } from "./description.ts";

const { cfi: CFI, label: LABEL } = Pseudo;

/** Writes the functions of one module. */
export class FunctionWriter implements Emission {
  readonly emitter: ModuleEmitter;
  function: MachineFunction = null!;
  private readonly description: MachineDescription;
  private readonly writeInstruction: (instruction: MachineInstruction) => void;
  /** By the id of a block or label, and of a jump table. */
  private labels: (AssemblySymbol | undefined)[] = [];
  private tables: (AssemblySymbol | undefined)[] = [];
  private hasLines = false;
  /** Until it has been written, the instruction that ends the prologue. */
  private prologueEnd: MachineInstruction | null = null;
  private location: MetadataNode | undefined = undefined;
  private ranges: VariableRanges | null = null;

  constructor(emitter: ModuleEmitter, description: MachineDescription) {
    this.emitter = emitter;
    this.description = description;
    this.writeInstruction = description.newWriter(this);
  }

  /** `typeInfos` are the exception types that the code knows by their numbers from 1. */
  write(fn: MachineFunction, typeInfos: readonly Constant[]): void {
    this.function = fn;
    this.labels = new Array(fn.labelLimit);
    this.tables = [];
    this.emitter.beginFunction(fn.source);
    const { blocks } = fn;
    this.hasLines = fn.source.getMetadata("dbg") !== undefined;
    this.prologueEnd = this.hasLines ? endOfPrologue(blocks[0]) : null;
    this.ranges = fn.variables && new VariableRanges(fn, this.emitter, this.description.dwarfNumber);
    for (let index = 0; index < blocks.length; index++)
      this.writeBlock(blocks[index], index > 0 ? blocks[index - 1] : null);
    this.ranges?.finish();
    this.emitter.endFunction(typeInfos);
  }

  symbolOf(reference: Reference): AssemblySymbol {
    const { emitter } = this;
    switch (reference.kind) {
      case "block":
      case "label":
        this.labels[reference.id] ??= emitter.output.newLabel();
        return this.labels[reference.id]!;
      case "external":
        return emitter.output.symbol(reference.name);
      case "pool":
        return emitter.constant(reference.value, reference.align);
      case "jump-table":
        this.tables[reference.id] ??= emitter.jumpTable(
          reference.targets.map((target) => this.symbolOf(target)),
          this.description.jumpTableEntries?.(this.function.options) ?? "absolute",
        );
        return this.tables[reference.id]!;
      case "blockaddress":
        return emitter.symbolOf(reference);
      default:
        return emitter.referenceTo(reference);
    }
  }

  private writeBlock(block: MachineBlock, previous: MachineBlock | null): void {
    const { emitter } = this;
    const { output } = emitter;
    const { addresses, predecessors } = block;
    this.ranges?.enter(block);
    if (block.alignment > 1) output.align(block.alignment);
    for (let i = 0; i < addresses.length; i++) output.label(emitter.symbolOf(constants.blockAddress(addresses[i])));
    const isOnlyFallenInto =
      predecessors.length === 1 && predecessors[0].source === previous && this.labels[block.id] === undefined;
    if (predecessors.length > 0 && !isOnlyFallenInto) output.label(this.symbolOf(block));
    if (this.hasLines) this.location = openingLocation(block);
    for (let at = block.first; at !== null; at = at.next) {
      const { opcode } = at;
      if (opcode === CFI) this.writeDirective(at.payload as CfiDirective);
      else if (opcode === LABEL) output.label(this.symbolOf(at.target!));
      else {
        if (this.hasLines) this.locate(at);
        if (at.landingPad === null) this.writeInstruction(at);
        else this.writeCallSite(at, at.landingPad);
      }
    }
  }

  private locate(instruction: MachineInstruction): void {
    const endsPrologue = instruction === this.prologueEnd;
    if (endsPrologue) this.prologueEnd = null;
    this.location = instruction.location ?? this.location;
    if (this.prologueEnd === null) this.emitter.locate(this.location, endsPrologue);
    this.ranges?.step(instruction, this.prologueEnd === null ? this.location : this.function.source.getMetadata("dbg"));
  }

  private writeDirective(directive: CfiDirective): void {
    const register = this.description.dwarfNumber(directive.register);
    const { output } = this.emitter;
    if (directive.kind === "restored") output.frame("restore", register);
    else output.frame(directive.kind === "cfa" ? "def_cfa" : "offset", register, directive.offset);
  }

  private writeCallSite(call: MachineInstruction, pad: MachineBlock): void {
    const { emitter } = this;
    const begin = emitter.output.newLabel();
    const end = emitter.output.newLabel();
    emitter.output.label(begin);
    this.writeInstruction(call);
    emitter.output.label(end);
    emitter.addCallSite({
      begin,
      end,
      pad: this.symbolOf(pad),
      landingPad: pad.source!.firstNonPhi as LandingPadInstruction,
    });
  }
}
