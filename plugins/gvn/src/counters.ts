// Counters that run a constant apart. If two phis of a loop step by the same constant and start a constant apart, one
// is the other plus that constant. Spelling it so lets numbering find that it is, say, the other's next value.
import {
  type BinaryInstruction,
  type Block,
  Builder,
  constants,
  Flag,
  type IrFunction,
  type PhiInstruction,
  type Value,
} from "@ordo/core";

interface Counter {
  readonly phi: PhiInstruction;
  readonly next: BinaryInstruction;
  readonly latch: Block;
  readonly step: bigint;
  /** It starts at `origin + start`; without an origin, at a constant. */
  readonly origin: Value | undefined;
  readonly start: bigint;
}

function asCounter(phi: PhiInstruction): Counter | undefined {
  if (phi.operandCount !== 2 || phi.type.kind !== "int") return undefined;
  for (let edge = 0; edge < 2; edge++) {
    const next = phi.operand(edge);
    if (next.kind !== "add" || next.lhs !== phi || next.rhs.kind !== "int") continue;
    const common = { phi, next, latch: phi.incomingBlocks[edge], step: next.rhs.signed };
    const first = phi.operand(1 - edge);
    if (first.kind === "int") return { ...common, origin: undefined, start: first.signed };
    if (first.kind === "add" && first.rhs.kind === "int")
      return { ...common, origin: first.lhs, start: first.rhs.signed };
    return { ...common, origin: first, start: 0n };
  }
  return undefined;
}

/** Rewrites `follower` in terms of `base`. */
function follow(base: Counter, follower: Counter): void {
  const distance = constants.int(base.phi.type, follower.start - base.start);
  const isExact = distance.signed === follower.start - base.start;
  // The base may keep a promise not to overflow only if the follower, which is then ahead, makes it too.
  const isAhead = base.origin === undefined && isExact && distance.signed * base.step > 0n;
  base.next.flags &= isAhead ? follower.next.flags & (base.start >= 0n && base.step > 0n ? ~0 : Flag.NoSignedWrap) : 0;
  const sum = new Builder(base.phi.block.firstInsertionPoint).add(base.phi, distance, isAhead ? base.next.flags : 0);
  sum.name = follower.phi.name;
  follower.phi.replaceWith(sum);
}

/** Rewrites each counter that runs a constant from another. Returns how many. */
export function relateCounters(fn: IrFunction): number {
  let count = 0;
  for (const block of fn.blocks) {
    if (block.first?.next?.kind !== "phi") continue;
    const counters = [...block.phis].flatMap((phi) => asCounter(phi) ?? []);
    const bases = new Map<string, Counter>();
    // The one that lags comes first.
    for (const counter of counters.sort((a, b) => Number(a.start * a.step - b.start * b.step))) {
      const key = `${counter.phi.type.id} ${counter.latch.id} ${counter.step} ${counter.origin?.id}`;
      const base = bases.get(key);
      // A start that adds to the origin may be poison where the others are not.
      if (base === undefined && (counter.origin === undefined || counter.phi.operands.includes(counter.origin)))
        bases.set(key, counter);
      if (base === undefined || base.start === counter.start) continue;
      follow(base, counter);
      count++;
    }
  }
  return count;
}
