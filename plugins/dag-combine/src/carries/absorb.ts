/**
 * Absorbs bits into the sums that add them: `a + b + zext(flag)`, however it is grouped, is one `addcarry`. Two bits
 * that exclude each other are first joined into one.
 */
import type { Dag, DagFacts, DagNode, Statistics } from "@ordo/core";
import { isFlag, isTestedBit } from "./flags.ts";
import { adopt, recognizeExclusivePair } from "./recognize.ts";
import type { Sum } from "./sum.ts";
import { isUnsignedTest, turnIntoFlag } from "./tests.ts";

/** Replaces `root` with its sum, in which two bits have become one. Returns whether there was such a pair. */
export function joinExclusiveBits(dag: Dag, facts: DagFacts, root: DagNode, sum: Sum): boolean {
  for (const [terms, sign] of [
    [sum.added, 1],
    [sum.subtracted, -1],
  ] as const) {
    const { bits } = terms;
    for (let second = 1; second < bits.length; second++) {
      for (let first = 0; first < second; first++) {
        const carry = recognizeExclusivePair(dag, facts, bits[first], bits[second]);
        if (carry === undefined) continue;
        bits.splice(second, 1);
        bits.splice(first, 1);
        sum.addBit(carry.flag, sign);
        sum.placeConstant(dag, root.type, BigInt.asIntN(root.type.bits, sum.constant));
        adopt(dag, carry, root, sum.build(dag, root.type, false).value);
        return true;
      }
    }
  }
  return false;
}

/** Returns what replaces `root`, or `root` if a compare in it became a flag. */
export function absorbBits(dag: Dag, root: DagNode, sum: Sum, statistics: Statistics): DagNode | undefined {
  const { added, subtracted } = sum;
  for (const { bits, words } of [added, subtracted]) {
    // A bit that starts the sum is only extended, which a compare is as it stands.
    const startsSum = bits === added.bits && bits.length === 1 && words.length === 0 && sum.constant === 0n;
    const compare = startsSum ? undefined : bits.find((bit) => bit.hasOneUse && isUnsignedTest(dag, bit));
    if (compare !== undefined) {
      turnIntoFlag(dag, compare, false);
      return root;
    }
    // Any other bit would have to be moved into the flags, which costs what it saves.
    for (let i = bits.length - 1; i >= 0; i--) {
      if (isFlag(bits[i]) || isTestedBit(bits[i])) continue;
      words.push(...bits.splice(i, 1));
      sum.cost--;
    }
  }
  if (added.bits.length + subtracted.bits.length === 0) return undefined;
  sum.placeConstant(dag, root.type, BigInt.asIntN(root.type.bits, sum.constant));
  if (sum.length >= sum.cost) return undefined;
  statistics.count("absorbed-carries");
  return sum.build(dag, root.type, false).value;
}
