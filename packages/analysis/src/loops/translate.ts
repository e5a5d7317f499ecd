// From IR values to expressions. An expression equals its value whenever that value is not poison.
//
// That leeway is how wrap flags are used without being stored. `sext (add nsw a, b)` becomes `sext a + sext b`, since
// the value is poison wherever the two differ, and an extended counter whose increments cannot wrap becomes a wide
// recurrence. The expressions carry no promise that could leak to another instruction with the same operands.
import {
  decomposeGep,
  type ExpressionConstant,
  Flag,
  type GepInstruction,
  type Instruction,
  isGep,
  type PhiInstruction,
  type Type,
  type Value,
} from "@ordo/core";
import {
  controlsLatch,
  type Increment,
  incomingValue,
  incrementsOf,
  isAddition,
  isPoisonOnceWrapped,
  wrapFlags,
} from "./counters.ts";
import type { ScalarEvolution } from "./evolution.ts";
import type { Expression } from "./expression.ts";
import type { Loop } from "./forest.ts";

const MAX_DEPTH = 40;
const MAX_SIZE = 96;

/** A wider type, and how values are brought to it. */
interface Widening {
  readonly type: Type;
  readonly isSigned: boolean;
  readonly known: Map<number, Expression>;
}

/** Finds and remembers the expressions of values. */
export class Translator {
  private readonly evolution: ScalarEvolution;
  /** By the id of the value. */
  private readonly known = new Map<number, Expression>();
  private readonly widenings: Widening[] = [];
  private readonly horizon: Loop | undefined;
  private depth = 0;

  /** With a horizon, what that loop takes from outside is looked into only for constant offsets and factors. */
  constructor(evolution: ScalarEvolution, horizon?: Loop) {
    this.evolution = evolution;
    this.horizon = horizon;
  }

  private looksInto(instruction: Instruction): boolean {
    if (this.horizon === undefined) return this.evolution.tree.isReachable(instruction.block);
    if (this.horizon.contains(instruction.block)) return true;
    const { kind } = instruction;
    if (kind !== "add" && kind !== "mul" && kind !== "shl" && kind !== "sext" && kind !== "getelementptr") return false;
    for (let i = 1; i < instruction.operandCount; i++) if (instruction.operand(i).kind !== "int") return false;
    return true;
  }

  of(value: Value): Expression {
    if (!value.isInstruction() && value.kind !== "expression") return this.evolution.unknown(value);
    let expression = this.known.get(value.id);
    if (expression !== undefined) return expression;
    // Passes compute with an address's expression as an integer, so a pointer that is none stays opaque.
    const { type } = value;
    const isNumber = type.kind === "int" || (type.kind === "pointer" && !this.evolution.layout.isNonIntegral(type));
    if (this.depth < MAX_DEPTH && isNumber) {
      this.depth++;
      if (value.kind !== "expression") expression = this.looksInto(value) ? this.translate(value) : undefined;
      else if (isGep(value)) expression = this.address(value, this.of(value.operands[0]));
      this.depth--;
    }
    if (expression === undefined || expression.size > MAX_SIZE) expression = this.evolution.unknown(value);
    this.known.set(value.id, expression);
    return expression;
  }

  /** The expression of the value once it is extended or truncated to `type`. */
  resized(value: Value, type: Type, isSigned: boolean): Expression {
    if (value.type.bits >= type.bits) return this.evolution.truncate(this.of(value), type);
    let widening = this.widenings.find((each) => each.type === type && each.isSigned === isSigned);
    if (widening === undefined) {
      widening = { type, isSigned, known: new Map() };
      this.widenings.push(widening);
    }
    return this.widened(value, widening);
  }

  private widened(value: Value, widening: Widening): Expression {
    let expression = widening.known.get(value.id);
    if (expression !== undefined) return expression;
    if (value.isInstruction() && this.depth < MAX_DEPTH && this.looksInto(value)) {
      this.depth++;
      expression = this.widenInstruction(value, widening);
      this.depth--;
    }
    if (expression === undefined || expression.size > MAX_SIZE) {
      expression = this.evolution.extend(this.of(value), widening.type, widening.isSigned);
    }
    widening.known.set(value.id, expression);
    return expression;
  }

  private widenInstruction(instruction: Instruction, widening: Widening): Expression | undefined {
    const { type, isSigned } = widening;
    const flag = isSigned ? Flag.NoSignedWrap : Flag.NoUnsignedWrap;
    switch (instruction.kind) {
      case "phi":
        return this.widenCounter(instruction, widening, flag);
      case "zext":
        return this.zeroExtended(instruction, type);
      case "sext":
        return isSigned ? this.widened(instruction.source, widening) : undefined;
      case "trunc":
        return instruction.hasFlags(flag) ? this.resized(instruction.source, type, isSigned) : undefined;
      default:
        return instruction.isBinary() && (wrapFlags(instruction) & flag) !== 0
          ? this.arithmetic(instruction, widening)
          : undefined;
    }
  }

  private operand(instruction: Instruction, index: number, widening: Widening | undefined): Expression {
    const value = instruction.operand(index);
    return widening === undefined ? this.of(value) : this.widened(value, widening);
  }

  /** The operations that commute with extension when they do not wrap. */
  private arithmetic(instruction: Instruction, widening?: Widening): Expression | undefined {
    const { evolution } = this;
    const { kind } = instruction;
    if (kind === "shl") {
      const amount = shiftAmount(instruction);
      return amount < 0 ? undefined : evolution.scale(this.operand(instruction, 0, widening), powerOfTwo(amount));
    }
    if (kind !== "sub" && kind !== "mul" && !isAddition(instruction)) return undefined;
    const a = this.operand(instruction, 0, widening);
    const b = this.operand(instruction, 1, widening);
    return kind === "sub" ? evolution.subtract(a, b) : kind === "mul" ? evolution.multiply(a, b) : evolution.add(a, b);
  }

  private zeroExtended(extension: Instruction, type: Type): Expression {
    const source = extension.operand(0);
    if (!extension.hasFlags(Flag.NonNegative)) return this.resized(source, type, false);
    // Both extensions agree here. The signed one matches what C's indices give elsewhere, unless it hides a recurrence.
    const signed = this.resized(source, type, true);
    return signed.kind === "sext" && signed.hasRecurrence ? this.resized(source, type, false) : signed;
  }

  private translate(instruction: Instruction): Expression | undefined {
    const { evolution } = this;
    const { type } = instruction;
    switch (instruction.kind) {
      case "phi":
        return this.counter(instruction);
      case "getelementptr":
        return this.address(instruction, this.of(instruction.pointer));
      case "zext":
        return this.zeroExtended(instruction, type);
      case "sext":
      case "trunc":
        return this.resized(instruction.source, type, true);
      case "ptrtoint":
        return evolution.resize(evolution.toInteger(this.of(instruction.source)), type, false);
      case "xor":
        if (instruction.rhs.kind !== "int" || instruction.rhs.small !== -1) return undefined;
        return evolution.subtract(this.of(instruction.rhs), this.of(instruction.lhs));
      case "udiv":
        return instruction.rhs.kind === "int"
          ? evolution.divide(this.of(instruction.lhs), this.of(instruction.rhs))
          : undefined;
      case "lshr": {
        const amount = shiftAmount(instruction);
        return amount < 0
          ? undefined
          : evolution.divide(this.of(instruction.lhs), evolution.constant(type, powerOfTwo(amount)));
      }
      case "call": {
        const name = instruction.intrinsic;
        if (name !== "smin" && name !== "smax" && name !== "umin" && name !== "umax") return undefined;
        return evolution.extremum(name, this.of(instruction.operand(0)), this.of(instruction.operand(1)));
      }
      default:
        return instruction.isBinary() ? this.arithmetic(instruction) : undefined;
    }
  }

  private address(gep: GepInstruction | ExpressionConstant, base: Expression): Expression {
    const { evolution } = this;
    const type = evolution.integerType(gep.type);
    const { offset, terms } = decomposeGep(gep, evolution.layout);
    let sum = base;
    for (let i = 0; i < terms.length; i++)
      sum = evolution.add(sum, evolution.scale(this.resized(terms[i].index, type, true), terms[i].scale));
    return evolution.offset(sum, offset);
  }

  private loopHeadedBy({ block }: PhiInstruction): Loop | undefined {
    const loop = this.evolution.forest.loopOf(block);
    return loop?.header === block ? loop : undefined;
  }

  private amountOf({ instruction, carrier }: Increment, widening: Widening | undefined): Expression {
    const { evolution } = this;
    if (instruction.kind === "getelementptr") return this.address(instruction, evolution.constant(instruction.type, 0));
    const amount = this.operand(instruction, 1 - carrier, widening);
    return instruction.kind === "sub" ? evolution.scale(amount, -1) : amount;
  }

  private recurrence(
    start: Expression,
    increments: Increment[],
    loop: Loop,
    widening?: Widening,
  ): Expression | undefined {
    const { evolution } = this;
    if (!evolution.isInvariant(start, loop)) return undefined;
    if (increments.length === 0) return start;
    const step = evolution.sum(increments.map((increment) => this.amountOf(increment, widening)));
    return evolution.isInvariant(step, loop) ? evolution.recurrence(start, step, loop) : undefined;
  }

  private counter(phi: PhiInstruction): Expression | undefined {
    const loop = this.loopHeadedBy(phi);
    const initial = loop && incomingValue(phi, loop, false);
    if (loop === undefined || initial === undefined) return undefined;
    const increments = incrementsOf(phi, loop);
    if (increments === undefined) return this.follower(phi, initial, loop);
    const recurrence = this.recurrence(this.of(initial), increments, loop);
    if (recurrence?.loop === loop && increments.length === 1 && controlsLatch(phi, loop)) {
      const isPlain = increments[0].instruction.kind !== "sub";
      if (isPlain && isPoisonOnceWrapped(phi, loop, true)) this.evolution.bounds.recordNoWrap(recurrence, true);
      if (isPlain && isPoisonOnceWrapped(phi, loop, false)) this.evolution.bounds.recordNoWrap(recurrence, false);
    }
    return recurrence;
  }

  /** A phi that holds what another recurrence held one iteration ago. */
  private follower(phi: PhiInstruction, initial: Value, loop: Loop): Expression | undefined {
    const { evolution } = this;
    const next = incomingValue(phi, loop, true);
    const isExtended = next?.kind === "zext" || next?.kind === "sext";
    const narrow = isExtended ? next.source : next;
    const leader = narrow?.kind === "add" || narrow?.kind === "trunc" ? narrow.operand(0) : narrow;
    if (leader?.kind !== "phi" || leader.block !== loop.header) return undefined;
    this.known.set(phi.id, evolution.unknown(phi));
    const ahead = this.of(narrow!);
    if (ahead.loop !== loop) return undefined;
    const first = evolution.subtract(ahead.start, ahead.step);
    const resized = (each: Expression): Expression => evolution.resize(each, phi.type, next!.kind === "sext");
    if (resized(first) !== this.of(initial)) return undefined;
    return resized(evolution.recurrence(first, ahead.step, loop));
  }

  private widenCounter(phi: PhiInstruction, widening: Widening, flag: number): Expression | undefined {
    const loop = this.loopHeadedBy(phi);
    const initial = loop && incomingValue(phi, loop, false);
    const increments = loop && initial && incrementsOf(phi, loop);
    if (!increments?.every(({ instruction }) => (wrapFlags(instruction) & flag) !== 0)) return undefined;
    return this.recurrence(this.widened(initial!, widening), increments, loop!, widening);
  }
}

const powerOfTwo = (exponent: number): number | bigint => (exponent < 31 ? 1 << exponent : 1n << BigInt(exponent));

/** The constant amount of a shift, or -1 if it is variable or too great. */
function shiftAmount(shift: Instruction): number {
  const amount = shift.operand(1);
  return amount.kind === "int" && amount.small >= 0 && amount.small < shift.type.bits ? amount.small : -1;
}
