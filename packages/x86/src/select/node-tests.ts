// The tests that x86's patterns may use, besides those that every target has.
import { type DagNode, isZero, smallSplatOf } from "@ordo/core";
import { isAddition, isFoldableLoad } from "./addresses.ts";
import type { Code } from "./code.ts";
import { conditionLeftBy, isBelowTest } from "./comparisons.ts";
import { isZeroExtended } from "./extensions.ts";
import { isImmediate } from "./operands.ts";
import { isZeroVector } from "./vectors/operands.ts";

/** By name. */
export const NODE_TESTS = {
  /** An integer that fits in 32 signed bits. */
  imm: (node: DagNode): boolean => isImmediate(node),
  /** One that fits in 32 unsigned bits. */
  u32: ({ small }: DagNode): boolean => small >= 0 && small < 2 ** 32,
  /** A float or a vector whose bits are all zero, or may be. */
  zeros: (node: DagNode): boolean => (node.kind === "float" ? isZero(node.constant) : isZeroVector(node)),
  /** A vector with one integer in every lane. */
  uniform: (node: DagNode): boolean => !Number.isNaN(smallSplatOf(node)),
  /** An `add`, or an `or` that is one. */
  sum: (node: DagNode): boolean => isAddition(node) && node.type.bits > 1,
  /** A load that the instructions of the current node may do themselves. */
  foldable: (node: DagNode, code: Code): boolean => isFoldableLoad(code, node),
  /** Its register holds zeros above it. */
  extended: (node: DagNode, code: Code): boolean => isZeroExtended(code, node),
  /** An `i1` that the instruction which computes it leaves in the flags. */
  flag: (node: DagNode): boolean => conditionLeftBy(node) >= 0,
  /** An `i1` that can be had in the carry flag with no extra instruction. */
  below: (node: DagNode): boolean => isBelowTest(node),
  /** Its first result is not wanted in a register. */
  unused: (node: DagNode, code: Code): boolean => !code.needs(node, 0),
};
