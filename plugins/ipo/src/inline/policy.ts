// Whether a call is worth inlining: its cost against a threshold that depends on where it is and what it calls.
import { underlyingObject } from "@ordo/analysis";
import type { Call, IrFunction, PassContext } from "@ordo/core";
import { inliningObstacle, isLastCall } from "@ordo/transform";
import { callCosts, costOfCall } from "./cost.ts";
import type { Frequency } from "./frequency.ts";

const HINT_FACTOR = 1.45;
const COLD_THRESHOLD = 15;
/** A cold call, such as a destructor's in a landing pad, keeps the slot that it is handed in memory on the hot paths too. */
const COLD_SLOT_THRESHOLD = 45;
const SIZE_THRESHOLD = 50;
const STRAIGHT_LINE_BONUS = 0.5;
const VECTOR_BONUS = 1.5;
/** Inlining the only call of a local function moves its body instead of copying it, so it may be this large. */
const MAX_MOVED_SIZE = 4000;
const TINY_SIZE = 10;
const TINY_CALL_SIZE = 6;
/** Every level of a recursion pays for the stack of what was inlined into it. */
const MAX_RECURSIVE_STACK_BYTES = 1024;

const FEW_USES = 4;
/** The threshold holds in full in a loop for a function with this many uses. */
const USES_IN_LOOP = 8;
/** It also does in a caller that repeats this many calls. */
const REPEATED_CALLS = 2;
const MAX_COUNTED_USES = 64;

/** The options of `inline`. */
export interface InlineOptions {
  readonly threshold: number;
  readonly "common-threshold": number;
}

/** What is known of the place of a call. */
export interface Site {
  readonly frequency: Frequency;
  readonly isCallerRecursive: boolean;
  /** How many calls of the caller are repeated, by a loop or by its recursion. */
  readonly repeatedCalls: number;
}

/** How many uses a function has, counting no further than `most`. */
function countUses(callee: IrFunction, most: number): number {
  let count = 0;
  for (let use = callee.firstUse; use !== null && count < most; use = use.next) count++;
  return count;
}

function thresholdFor(call: Call, callee: IrFunction, site: Site, options: InlineOptions): number {
  const base = options.threshold;
  const caller = call.function;
  const next = call.kind === "invoke" ? call.normalTarget.firstNonPhi : call.block.terminator;
  if (next.kind === "unreachable" || caller.hasAttribute("minsize")) return 0;
  if (site.frequency === "cold" || call.hasAttribute("cold")) {
    const isHandedSlot = call.arguments.some((argument) => underlyingObject(argument).kind === "alloca");
    return Math.min(base, isHandedSlot ? COLD_SLOT_THRESHOLD : COLD_THRESHOLD);
  }
  if (caller.hasAttribute("optsize")) return Math.min(base, SIZE_THRESHOLD);
  if (call.hasAttribute("inlinehint")) return base * HINT_FACTOR;
  // Copying a function into its many callers costs much code, which pays only where the call is likely to repeat. It
  // pays the less, the more copies there are to make and the more calls share the time of the loop.
  const isInLoop = site.frequency === "hot";
  const uses = countUses(callee, isInLoop ? MAX_COUNTED_USES : FEW_USES + 1);
  const common = Math.min(base, options["common-threshold"]);
  if (uses <= FEW_USES) return base;
  if (!isInLoop && !site.isCallerRecursive) return common;
  const share = Math.max(isInLoop ? USES_IN_LOOP / uses : 0, REPEATED_CALLS / site.repeatedCalls);
  return Math.max(common, base * Math.min(share, 1));
}

/** Why a call of a defined function must not be inlined, whatever it costs. */
export function prohibition(call: Call, callee: IrFunction, context: PassContext<unknown>): string | undefined {
  if (call.hasAttribute("noinline") || callee.hasAttribute("optnone")) return "it is marked noinline";
  return context.canInline(call.function, callee) ? inliningObstacle(call) : "it needs other target features";
}

/** Whether a function is one block that is hardly larger than a call of it. */
export function isTiny(callee: IrFunction): boolean {
  if (callee.entry.next !== null) return false;
  let size = 0;
  for (
    let instruction = callee.entry.first!;
    instruction.next !== null && size <= TINY_SIZE;
    instruction = instruction.next
  ) {
    size += instruction.isCall() && instruction.intrinsic === "" ? TINY_CALL_SIZE : 1;
  }
  return size <= TINY_SIZE;
}

/** The size of the static stack slots of a function. */
export function stackBytes(fn: IrFunction): number {
  let total = 0;
  for (let slot = fn.entry.first; slot !== null; slot = slot.next) {
    if (slot.kind === "alloca") total += fn.module.dataLayout.sizeOf(slot.allocatedType);
  }
  return total;
}

/** Whether a function mentions itself. */
export function callsItself(fn: IrFunction): boolean {
  for (let use = fn.firstUse; use !== null; use = use.next) if (use.user.function === fn) return true;
  return false;
}

/** Whether a body with so many instructions and such a frame may move into its only caller. */
export function fitsCaller(size: number, frameBytes: number, isCallerRecursive: boolean): boolean {
  return size <= MAX_MOVED_SIZE && (!isCallerRecursive || frameBytes <= MAX_RECURSIVE_STACK_BYTES);
}

function isWorthCopying(call: Call, callee: IrFunction, site: Site, options: InlineOptions): boolean {
  const costs = callee.analysis(callCosts);
  const saved = costOfCall(call);
  if (costs.cost <= saved) return true;
  const threshold = thresholdFor(call, callee, site, options);
  const bonus = threshold > COLD_THRESHOLD ? threshold : 0;
  const vectorBonus = costs.vectorShare > 0.5 ? VECTOR_BONUS : costs.vectorShare > 0.1 ? VECTOR_BONUS / 2 : 0;
  const allowance = threshold + saved + bonus * vectorBonus;
  return costs.areAtMost(call, allowance, allowance + bonus * STRAIGHT_LINE_BONUS);
}

/** Why a call of a defined function is not to be inlined, or `undefined` if it is. */
export function refusal(
  call: Call,
  callee: IrFunction,
  site: Site,
  options: InlineOptions,
  context: PassContext<unknown>,
): string | undefined {
  if (callee.hasAttribute("alwaysinline") || call.hasAttribute("noinline")) return prohibition(call, callee, context);
  if (isLastCall(callee)) {
    if (callee.valueIdLimit > MAX_MOVED_SIZE) return "it is too large";
  } else if (!isWorthCopying(call, callee, site, options)) return "it is too costly";
  if (site.isCallerRecursive && stackBytes(callee) > MAX_RECURSIVE_STACK_BYTES)
    return "its frame is too large for a recursive caller";
  return prohibition(call, callee, context);
}
