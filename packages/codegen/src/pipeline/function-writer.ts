// Writes finished machine functions to the module's emitter.
import { type Constant, constants, type LandingPadInstruction } from "@ordo/core";
import type { AssemblySymbol, ModuleEmitter } from "../emit/index.ts";
import type { Reference } from "../machine/address.ts";
import type { MachineBlock } from "../machine/block.ts";
import type { MachineFunction } from "../machine/function.ts";
import type { CfiDirective, MachineInstruction } from "../machine/instruction.ts";
import { Pseudo } from "../machine/opcode.ts";
import type { Emission, MachineDescription } from "./description.ts";

/** Writes the functions of one module. */
export class FunctionWriter implements Emission {
  readonly emitter: ModuleEmitter;
  function: MachineFunction = null!;
  private readonly description: MachineDescription;
  private readonly writeInstruction: (instruction: MachineInstruction) => void;
  /** By the id of a block or label, and of a jump table. */
  private labels: (AssemblySymbol | null)[] = [];
  private tables: (AssemblySymbol | null)[] = [];

  constructor(emitter: ModuleEmitter, description: MachineDescription) {
    this.emitter = emitter;
    this.description = description;
    this.writeInstruction = description.newWriter(this);
  }

  /** `typeInfos` are the exception types that the code knows by their numbers from 1. */
  write(fn: MachineFunction, typeInfos: readonly Constant[]): void {
    this.function = fn;
    this.labels = new Array(fn.labelLimit).fill(null);
    this.tables = new Array(fn.jumpTables.length).fill(null);
    this.emitter.beginFunction(fn.source);
    for (const block of fn.blocks) this.writeBlock(block);
    this.emitter.endFunction(typeInfos);
  }

  symbolOf(reference: Reference): AssemblySymbol {
    const { emitter } = this;
    switch (reference.kind) {
      case "block":
      case "label":
        this.labels[reference.id] ??= emitter.newLabel();
        return this.labels[reference.id]!;
      case "external":
        return emitter.symbol(reference.name);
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

  private writeBlock(block: MachineBlock): void {
    const { emitter } = this;
    const { output } = emitter;
    if (block.alignment > 1) output.align(block.alignment);
    for (const source of block.addresses) output.label(emitter.symbolOf(constants.blockAddress(source)));
    if (block.predecessors.length > 0) output.label(this.symbolOf(block));
    for (let at = block.first; at !== null; at = at.next) {
      if (at.opcode === Pseudo.cfi) this.writeDirective(at.payload as CfiDirective);
      else if (at.opcode === Pseudo.label) output.label(this.symbolOf(at.target!));
      else {
        emitter.locate(at.location);
        if (at.landingPad === null) this.writeInstruction(at);
        else this.writeCallSite(at, at.landingPad);
      }
    }
  }

  private writeDirective(directive: CfiDirective): void {
    const register = this.description.dwarfNumber(directive.register);
    const { output } = this.emitter;
    if (directive.kind === "restored") output.frame({ kind: "restored", register });
    else output.frame({ kind: directive.kind, register, offset: directive.offset });
  }

  private writeCallSite(call: MachineInstruction, pad: MachineBlock): void {
    const { emitter } = this;
    const begin = emitter.newLabel();
    const end = emitter.newLabel();
    emitter.output.label(begin);
    this.writeInstruction(call);
    emitter.output.label(end);
    emitter.addCallSite(begin, end, this.symbolOf(pad), pad.source!.firstNonPhi as LandingPadInstruction);
  }
}
