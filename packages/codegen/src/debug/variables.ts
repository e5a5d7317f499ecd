// Follows the source variables of one function through the back end, and changes nothing in it. It is three maps,
// each made where its facts are at hand, and put together only when the finished code is written:
//
//   variable --bindings.ts--> value of the IR --this file--> virtual register --holdings.ts--> register or slot
//
// If a link is missing at some instruction, the variable is "optimized out" there.
import {
  type Block,
  type Constant,
  type DagNode,
  type Instruction,
  type LocalValue,
  MetadataNode,
  type Value,
} from "@ordo/core";
import type { FunctionLowering } from "../build/lowering.ts";
import type { Address } from "../machine/address.ts";
import type { MachineFunction } from "../machine/function.ts";
import { OpcodeTrait, Pseudo } from "../machine/opcode.ts";
import { isVirtual, NO_REGISTER, physicalRegister, type Register } from "../machine/register.ts";
import { Bindings, type BindingTable } from "./bindings.ts";
import { Holdings } from "./holdings.ts";

/** An instruction of the IR, as the machine instructions that come from it know it. */
export interface Point {
  readonly bindings: BindingTable;
  /** Grows along a block. */
  readonly order: number;
}

/** An address in the frame, or with `isLoaded` what is there. */
export interface InFrame {
  readonly kind: "frame";
  readonly address: Pick<Address, "frameObject" | "displacement">;
  readonly isLoaded: boolean;
}

/** What a value of the IR has become, or one register's worth of it. */
export type Origin = Register | InFrame | Constant;

const MAX_STEPS = 64;

/** The variables of a function that has debug records. */
export class Variables {
  readonly bindings: Bindings;
  readonly holdings: Holdings;
  /** By a location that was made to stand for it. The function's own `!DISubprogram` stands for its prologue. */
  readonly points: Map<MetadataNode | undefined, Point> = new Map();
  /** From the lowest bits up. */
  readonly origins: Map<Value, readonly Origin[]> = new Map();
  /** The registers that only ever hold an address in the frame, or an argument that is on the stack. */
  readonly inFrame: Map<Register, InFrame> = new Map();
  private readonly fn: MachineFunction;
  private readonly lowering: FunctionLowering;
  readonly isFixed: boolean;
  private table: BindingTable = undefined;
  private built: (readonly [LocalValue, DagNode])[] = [];

  constructor(fn: MachineFunction, lowering: FunctionLowering) {
    this.fn = fn;
    this.lowering = lowering;
    this.bindings = new Bindings(lowering.blocks, fn.options.level > 0);
    this.holdings = new Holdings(fn);
    this.isFixed = this.bindings.isFixed;
    if (this.isFixed) return;
    this.points.set(fn.source.getMetadata("dbg"), { bindings: this.bindings.onArrival(lowering.blocks[0]), order: -1 });
  }

  /** The location for the nodes of an instruction. It is asked for each one of a block in turn. */
  locationOf(instruction: Instruction): MetadataNode | undefined {
    const { location } = instruction;
    this.table = this.bindings.at(instruction, this.table);
    if (location === undefined) return undefined;
    const copy = new MetadataNode(location.operands, false, location.tag, location.fieldNames);
    this.points.set(copy, { bindings: isOnLine(location) ? this.table : undefined, order: this.points.size });
    return copy;
  }

  /** Keeps the nodes of a block that has just been built, before they are rewritten. */
  noteBuilt(block: Block, nodeOf: (value: LocalValue) => DagNode | undefined): void {
    this.built = [];
    for (let value = block.first; value !== null; value = value.next) {
      const node = this.bindings.byValue.has(value) ? nodeOf(value) : undefined;
      if (node !== undefined) this.built.push([value, node]);
    }
  }

  /** Finds the registers of those nodes, once the block is selected. */
  noteSelected(replacements: ReadonlyMap<DagNode, DagNode>, registerOf: (node: DagNode) => Register): void {
    const originOf = (built: DagNode): Origin | undefined => {
      let node = built;
      for (let steps = 0; steps < MAX_STEPS; steps++) {
        const { kind, type, operand0 } = node;
        if (kind === "register") return node.immediate;
        if (kind === "int" || kind === "float") return node.constant;
        if (kind === "result" && operand0?.kind === "mulcarry") break;
        if (!node.isDead && registerOf(node) !== NO_REGISTER) return registerOf(node);
        const replacement = node.isDead ? replacements.get(node) : undefined;
        if (replacement?.type === type) node = replacement;
        // The low bits of a wider number will do.
        else if (kind === "trunc" && type.kind === "int") node = operand0;
        else break;
      }
      return undefined;
    };
    for (const [value, node] of this.built) {
      const pieces =
        node.kind === "parts" ? Array.from({ length: node.operandCount }, (_, i) => node.operand(i)) : [node];
      const origins = pieces.map(originOf);
      if (origins.every((origin) => origin !== undefined)) this.origins.set(value, origins);
    }
  }

  /** What follows the registers that values have, unless no variable needs it. Allocation must come next. */
  followRegisters(): Holdings | null {
    if (this.isFixed) return null;
    this.holdings.follow([...this.origins.values()].flat().filter((origin) => typeof origin === "number"));
    return this.holdings;
  }

  /** Finds what else the values have become, once every block is selected and before dead code is removed. */
  noteFunctionSelected(): void {
    const { fn, origins } = this;
    for (const value of this.bindings.byValue.keys()) {
      const registers = value.isConstant() ? undefined : this.lowering.registersOf(value);
      if (registers !== undefined) origins.set(value, registers);
    }
    for (const frameObject of fn.frame.objects) {
      if (frameObject.alloca === null) continue;
      origins.set(frameObject.alloca, [{ kind: "frame", address: { frameObject, displacement: 0 }, isLoaded: false }]);
    }
    for (let at = fn.blocks[0].first; at !== null && !this.isFixed; at = at.next) {
      const { registers, constraints, address, opcode } = at;
      if (opcode === Pseudo.arrive) {
        for (const [i, { mask }] of constraints.entries()) {
          this.holdings.noteArrival(
            fn.blocks[0],
            physicalRegister(fn.classOf(registers[i]), 31 - Math.clz32(mask)),
            registers[i],
          );
        }
      }
      if (address?.frameObject?.kind !== "incoming" || address.index !== NO_REGISTER) continue;
      const isLoaded = at.has(OpcodeTrait.PlainLoad) && address.isInvariant;
      const isAddress = !at.has(OpcodeTrait.Loads | OpcodeTrait.Stores);
      if (registers.length === 1 && isVirtual(registers[0]) && (isLoaded || isAddress))
        this.inFrame.set(registers[0], { kind: "frame", address: address.clone(), isLoaded });
    }
  }
}

const MAX_INLINE_DEPTH = 10_000;

/** Code on line 0 stands for several places or for none, so no variable has one value there. Nor in what it calls. */
function isOnLine(location: MetadataNode): boolean {
  let link: MetadataNode | undefined = location;
  for (let depth = 0; link?.number("line") && depth < MAX_INLINE_DEPTH; depth++) link = link.node("inlinedAt");
  return link === undefined;
}
