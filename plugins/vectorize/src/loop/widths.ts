// How narrow the lanes of each integer can be. C computes in `int` what would fit a byte or two, and narrower lanes
// mean more of them to a register. A value needs no more bits than its users demand, and no more than it has.
import type { ValueFacts } from "@ordo/analysis";
import type { Instruction, Value } from "@ordo/core";
import { operationOf } from "../lanes.ts";
import type { Candidate } from "./candidate.ts";

const NARROWEST = 8;
/** The low bits of these results depend only on the low bits of the operands. */
const MODULAR: ReadonlySet<string> = new Set(["add", "sub", "mul", "and", "or", "xor", "select", "phi"]);
/** These give the same answer on narrower operands, if those are sign extensions. */
const ORDERED: ReadonlySet<string> = new Set(["icmp", "smin", "smax", "umin", "umax", "abs"]);

const roundUp = (bits: number): number => Math.max(NARROWEST, 2 ** Math.ceil(Math.log2(bits)));

/** The widths of the lanes of one loop. The lanes of a value hold its low bits. */
export class Widths {
  private readonly facts: ValueFacts;
  private readonly demands = new Map<Value, number>();
  private readonly widths = new Map<Value, number>();

  constructor({ loop, body, reductions, inductions, overwritten }: Candidate, facts: ValueFacts) {
    this.facts = facts;
    for (const phi of loop.header.phis) {
      if (!inductions.has(phi)) this.demand(phi.incomingFor(loop.latch!), phi.type.bits);
    }
    for (const { terminator } of loop.blocks) {
      if (terminator.kind === "condbr" && terminator.block !== loop.latch) this.demand(terminator.condition, 1);
    }
    for (const instruction of body.toReversed()) {
      if (overwritten.has(instruction)) continue;
      if (instruction.kind === "store") this.demand(instruction.value, instruction.value.type.bits);
      else if (instruction.kind !== "load" && this.demands.has(instruction)) {
        // What is known of a partial result need not hold of one lane's share.
        const isPartial = reductions.some(({ members }) => members.has(instruction));
        this.passDemandOn(instruction, isPartial ? undefined : this.narrowWidth(instruction));
      }
    }
  }

  /** Whether the value is needed in lanes, and not only in addresses or the exit test. */
  isDemanded(value: Value): boolean {
    return this.demands.has(value);
  }

  /** The width at which an instruction works on its integer operands, if that is less than their own. */
  narrowed(instruction: Instruction): number | undefined {
    return this.widths.get(instruction);
  }

  /** How to get the higher bits of a narrowed value. They are asked for only if it has no bits beyond its lanes. */
  extensionOf(value: Value, width: number): "zext" | "sext" {
    return value.kind === "lshr" || this.unsignedBits(value) <= width ? "zext" : "sext";
  }

  private demand(value: Value, bits: number): void {
    this.demands.set(value, Math.max(bits, this.demands.get(value) ?? 0));
  }

  private passDemandOn(instruction: Instruction, width: number | undefined): void {
    if (width !== undefined) this.widths.set(instruction, width);
    const isResize = instruction.kind === "trunc" || instruction.kind === "zext" || instruction.kind === "sext";
    const limit = isResize ? this.demands.get(instruction) : width;
    for (const operand of instruction.operands) {
      this.demand(operand, Math.min(operand.type.bits, limit ?? Number.POSITIVE_INFINITY));
    }
  }

  private signedBits(value: Value): number {
    return value.type.bits - this.facts.signBits(value) + 1;
  }

  private unsignedBits(value: Value): number {
    return this.facts.range(value).unsignedMaximum.toString(2).length;
  }

  private narrowWidth(instruction: Instruction): number | undefined {
    const { type } = instruction.kind === "icmp" ? instruction.lhs : instruction;
    if (type.kind !== "int" || type.bits <= NARROWEST) return undefined;
    const width = roundUp(this.neededBits(instruction) ?? type.bits);
    return width < type.bits ? width : undefined;
  }

  private neededBits(instruction: Instruction): number | undefined {
    const { name } = operationOf(instruction);
    if (ORDERED.has(name)) {
      // The absolute value of the least integer takes one more bit.
      if (name === "abs") return this.signedBits(instruction.operand(0)) + 1;
      return Math.max(this.signedBits(instruction.operand(0)), this.signedBits(instruction.operand(1)));
    }
    const demanded = this.demands.get(instruction)!;
    const modular = Math.min(demanded, this.signedBits(instruction), this.unsignedBits(instruction));
    if (MODULAR.has(name)) return modular;
    if (!instruction.isBinary() || instruction.rhs.kind !== "int") return undefined;
    const { lhs, rhs } = instruction;
    if (!(rhs.small >= 0)) return undefined;
    if (name === "shl") return Math.max(modular, rhs.small + 1);
    if (name !== "lshr" && name !== "ashr") return undefined;
    const whole = name === "lshr" ? this.unsignedBits(lhs) : this.signedBits(lhs);
    return Math.max(Math.min(demanded + rhs.small, whole), rhs.small + 1);
  }
}
