// Widening counters to the width of a pointer. An extension moves up through arithmetic that does not wrap, as far as
// the counter itself, which gets a wide twin. The narrow counter then becomes a truncation of the twin, and its
// comparisons move to the twin as well, so that the loop neither extends nor counts twice.
import type { Loop, ScalarEvolution } from "@ordo/analysis";
import {
  type BinaryInstruction,
  Builder,
  type CastInstruction,
  constants,
  Flag,
  type Instruction,
  intPredicates,
  type PhiInstruction,
  type Type,
  type Value,
} from "@ordo/core";
import { addPhi } from "@ordo/transform";

const MAX_DEPTH = 6;
const NO_WRAP = Flag.NoSignedWrap | Flag.NoUnsignedWrap;

/** A counter and its wide twin. */
interface Twin {
  readonly loop: Loop;
  readonly phi: PhiInstruction;
  readonly increment: BinaryInstruction;
  readonly wide: PhiInstruction;
  readonly wideIncrement: Instruction;
  readonly isSigned: boolean;
}

/** Widens the counters of one function. What it replaces stays behind, unused. */
export class Widener {
  private readonly evolution: ScalarEvolution;
  private readonly type: Type;
  private readonly twins = new Map<Value, Twin>();
  private readonly signed = new Map<Value, Value>();
  private readonly unsigned = new Map<Value, Value>();

  constructor(evolution: ScalarEvolution) {
    this.evolution = evolution;
    this.type = evolution.layout.indexType;
  }

  /** Replaces an extension to the width of a pointer by wide arithmetic, if it extends something that follows a counter of a loop around it. */
  widenExtension(extension: CastInstruction): boolean {
    const { source } = extension;
    if (source.kind !== "phi" && !source.isBinary()) return false;
    const choices = extension.kind === "sext" ? [true] : extension.hasFlags(Flag.NonNegative) ? [true, false] : [false];
    const isSigned = choices.find((choice) => this.followsCounter(source, choice, extension, 0));
    if (isSigned === undefined) return false;
    extension.replaceAllUsesWith(this.widen(source, isSigned, extension, 0));
    return true;
  }

  private isNonNegative(value: Value): boolean {
    return this.evolution.range(this.evolution.of(value)).signedMinimum >= 0n;
  }

  private cannotWrap(instruction: BinaryInstruction, isSigned: boolean): boolean {
    const { kind, lhs, rhs, block } = instruction;
    if (kind === "or") return instruction.hasFlags(Flag.Disjoint);
    if (kind !== "add" && kind !== "sub" && kind !== "mul" && !(kind === "shl" && rhs.kind === "int")) return false;
    if (instruction.hasFlags(isSigned ? Flag.NoSignedWrap : Flag.NoUnsignedWrap)) return true;
    const { evolution } = this;
    if (kind === "shl" || !evolution.of(instruction).hasRecurrence) return false;
    return evolution
      .range(evolution.of(lhs), block)
      .neverWraps(kind, evolution.range(evolution.of(rhs), block), isSigned);
  }

  /** The increment of a counter that can be widened. */
  private incrementOf(phi: PhiInstruction, isSigned: boolean): BinaryInstruction | undefined {
    const { evolution } = this;
    const loop = evolution.forest.loopOf(phi.block);
    if (loop?.header !== phi.block || loop.preheader === undefined || loop.latch === undefined) return undefined;
    const next = phi.incomingFor(loop.latch);
    if (next.kind !== "add" || next.lhs !== phi || !loop.isInvariant(next.rhs)) return undefined;
    if (this.cannotWrap(next, isSigned)) return next;
    const stepped = evolution.of(next);
    if (stepped.loop !== loop || !(isSigned || stepped.step.small > 0) || !evolution.neverWraps(stepped, isSigned))
      return undefined;
    const start = evolution.range(evolution.of(phi.incomingFor(loop.preheader)), loop.header);
    return start.neverWraps("add", evolution.range(stepped.step), isSigned) ? next : undefined;
  }

  private followsCounter(value: Value, isSigned: boolean, user: Instruction, depth: number): boolean {
    if (!value.isInstruction() || depth > MAX_DEPTH) return false;
    if (!this.evolution.forest.loopOf(value.block)?.contains(user.block)) return false;
    const twin = this.twins.get(value);
    if (twin !== undefined) return twin.isSigned === isSigned || this.isNonNegative(value);
    if (value.kind === "phi") return this.incrementOf(value, isSigned) !== undefined;
    if (!value.isBinary()) return false;
    const follows =
      this.followsCounter(value.lhs, isSigned, user, depth + 1) ||
      this.followsCounter(value.rhs, isSigned, user, depth + 1);
    return follows && this.cannotWrap(value, isSigned);
  }

  /** The extension of a value, available wherever the value is in the loops around `user`. */
  private widen(value: Value, isSigned: boolean, user: Instruction, depth: number): Value {
    if (!this.followsCounter(value, isSigned, user, depth)) return this.extend(value, isSigned, user);
    const twin = this.twins.get(value) ?? (value.kind === "phi" ? this.makeTwin(value, isSigned, depth) : undefined);
    if (twin !== undefined) return value === twin.phi ? twin.wide : twin.wideIncrement;
    const narrow = value as BinaryInstruction;
    const known = isSigned ? this.signed : this.unsigned;
    if (!known.has(narrow)) {
      const lhs = this.widen(narrow.lhs, isSigned, narrow, depth + 1);
      if (this.twins.has(narrow)) return this.widen(narrow, isSigned, user, depth);
      const rhs = this.widen(narrow.rhs, isSigned, narrow, depth + 1);
      known.set(
        narrow,
        new Builder(narrow).binary(
          narrow.kind === "or" ? "add" : narrow.kind,
          lhs,
          rhs,
          isSigned ? Flag.NoSignedWrap : NO_WRAP,
        ),
      );
    }
    return known.get(narrow)!;
  }

  /** Extends a value before `user`, or before the outermost loop around it that the value is invariant in. */
  private extend(value: Value, isSigned: boolean, user: Instruction): Value {
    if (value.kind === "int") return constants.int(this.type, isSigned ? value.signed : value.value);
    let position = user;
    for (let loop = this.evolution.forest.loopOf(user.block); loop?.isInvariant(value); loop = loop.parent) {
      position = loop.preheader?.terminator ?? position;
    }
    return new Builder(position).cast(isSigned ? "sext" : "zext", value, this.type);
  }

  private makeTwin(phi: PhiInstruction, isSigned: boolean, depth: number): Twin {
    const loop = this.evolution.forest.loopOf(phi.block)!;
    const preheader = loop.preheader!;
    const increment = this.incrementOf(phi, isSigned)!;
    const wide = addPhi(loop.header, this.type, phi.name);
    const step = this.extend(increment.rhs, isSigned, increment);
    const wideIncrement = new Builder(increment).add(
      wide,
      step,
      isSigned
        ? Flag.NoSignedWrap | (increment.rhs.kind === "int" && increment.rhs.small >= 0 ? increment.flags : 0)
        : NO_WRAP,
    );
    wideIncrement.name = increment.name;
    const twin = { loop, phi, increment, wide, wideIncrement, isSigned };
    this.twins.set(phi, twin).set(increment, twin);
    wide.addIncoming(this.widen(phi.incomingFor(preheader), isSigned, preheader.terminator, depth + 1), preheader);
    wide.addIncoming(wideIncrement, loop.latch!);
    return twin;
  }

  private widenComparisons(narrow: Instruction, wide: Value, { loop, isSigned }: Twin): void {
    for (const { user, index } of narrow.uses) {
      if (user.kind !== "icmp" || !loop.contains(user.block)) continue;
      const other = user.operand(1 - index);
      if (!loop.isInvariant(other) && !this.twins.has(other)) continue;
      // Sign extension keeps both orders, but zero extension only the unsigned one.
      const needsSigned = intPredicates[user.predicate].isSigned;
      if (needsSigned && !isSigned && !this.isNonNegative(narrow)) continue;
      const isUnsignedOrder = user.predicate[0] === "u" && this.isNonNegative(narrow);
      user.setOperand(1 - index, this.widen(other, needsSigned || (isSigned && !isUnsignedOrder), user, 0));
      user.setOperand(index, wide);
      user.flags = 0;
    }
  }

  /** Retires the narrow counters, and returns how many there were. */
  finish(): number {
    for (const [narrow, twin] of this.twins) {
      this.widenComparisons(narrow as Instruction, narrow === twin.phi ? twin.wide : twin.wideIncrement, twin);
    }
    for (const [narrow, { phi, increment, wide, wideIncrement, isSigned }] of this.twins) {
      const builder = new Builder(narrow === phi ? phi.block.firstInsertionPoint : increment);
      const flag = isSigned ? Flag.NoSignedWrap : Flag.NoUnsignedWrap;
      narrow.replaceAllUsesWith(builder.cast("trunc", narrow === phi ? wide : wideIncrement, narrow.type, flag));
    }
    return this.twins.size / 2;
  }
}
