// The body of a vector loop before its number of lanes is chosen: a list of steps, each of which makes one vector.
// The costs are read from it and the code is written from it, so the two cannot disagree.
import type { Instruction, PhiInstruction, Type, Value } from "@ordo/core";
import type { LaneOperation } from "../lanes.ts";
import type { Reduction } from "./reductions.ts";
import type { Access } from "./streams.ts";

/** What a step does. */
export type Action =
  /** A value from outside the loop, in every lane, resized to the step's type. */
  | { readonly kind: "invariant"; readonly value: Value }
  /** A counter's values in the iterations at hand, resized to the step's type. */
  | { readonly kind: "induction"; readonly phi: PhiInstruction }
  /** The partial results of a reduction, as the trip before left them. */
  | { readonly kind: "accumulator"; readonly reduction: Reduction }
  /** A scalar sum, to which the lanes of the operand are added in order. */
  | { readonly kind: "fold"; readonly reduction: Reduction }
  /** A phi that takes the operand one iteration late: its lanes, moved up by one. */
  | { readonly kind: "delay"; readonly phi: PhiInstruction }
  /** The lanes of the operands, in turn. */
  | { readonly kind: "interleave" }
  /** The channels of each record of the operand, in another order. */
  | { readonly kind: "permute"; readonly order: readonly number[] }
  /** An access with masking has the mask as its last operand. */
  | { readonly kind: "load" | "store"; readonly access: Access }
  | { readonly kind: "operation"; readonly operation: LaneOperation; readonly origin: Instruction | undefined };

/** One vector of the body. */
export interface Step {
  readonly action: Action;
  /** The type of a lane; for a store, of what is stored. */
  readonly type: Type;
  readonly operands: readonly Step[];
  /** How many of its lanes belong to each iteration. */
  readonly channels: number;
}

/** A vector body. */
export interface Plan {
  /** Each after its operands, and the accesses in their original order, unless `sinksStores`. */
  readonly steps: readonly Step[];
  /** For each accumulator, what the next trip gets. */
  readonly results: ReadonlyMap<Reduction, Step>;
  /** The instructions that the steps stand for, which leaves out those that only make addresses or count. */
  readonly replaced: readonly Instruction[];
  /** Whether the stores have left their order, and come after all the loads. */
  readonly sinksStores: boolean;
}

/** Whether a step has one value in all lanes and all iterations, and so is made before the loop. */
export function isUniform({ action }: Step): boolean {
  return action.kind === "invariant" || (action.kind === "load" && action.access.stream.stride === 0);
}

/**
 * Whether the last iteration takes the first lane. A loop that only walks down through memory then needs no shuffles.
 */
export function isMirrored({ steps, sinksStores }: Plan): boolean {
  const walksDown = (step: Step): boolean =>
    "access" in step.action && step.action.access.isConsecutive && step.action.access.stream.stride < 0;
  const suits = (step: Step): boolean =>
    "access" in step.action ? walksDown(step) || isUniform(step) : !["delay", "fold"].includes(step.action.kind);
  return !sinksStores && steps.some(walksDown) && steps.every(suits);
}

/** The steps that a store, a reduction or a delayed value needs. */
export function liveSteps(steps: readonly Step[], results: Iterable<Step>): Step[] {
  const live = new Set([
    ...results,
    ...steps.filter(({ action }) => action.kind === "store" || action.kind === "delay"),
  ]);
  for (const step of live) for (const operand of step.operands) live.add(operand);
  return steps.filter((step) => live.has(step));
}
