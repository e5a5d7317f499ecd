// Calls that may become jumps get a `ret` of their own, and calls of functions that make such jumps get a frame that
// can be unwound. Under `tailcc` a jump may move the return address, so the unwinder's idea of the caller's stack
// pointer can be off: the caller must be found from its frame pointer, and a landing pad must reset the stack pointer.
import {
  type Block,
  Builder,
  type Call,
  type CallInstruction,
  isTailConvention,
  type ReturnInstruction,
  types,
  type Value,
} from "@ordo/core";
import { splitEdge } from "@ordo/transform";
import { isGuaranteedTailCall, isMarker } from "../build/calls.ts";

/** Bounds the search through phis, for a call that need not be a jump. */
const MOST_PREDECESSORS = 256;
const MOST_JUMPS = 16;

/** The `ret` that follows a `tail` call, if nothing else does and it returns the call's result or nothing. */
function returnAfter(call: CallInstruction): ReturnInstruction | undefined {
  const copies = new Set<Value>([call]);
  let at = call.next!;
  for (let jumps = 0; jumps <= MOST_JUMPS; jumps++) {
    while (isMarker(at)) at = at.next!;
    if (at.kind === "ret") return at.value === undefined || copies.has(at.value) ? at : undefined;
    if (at.kind !== "br" || (at.target.predecessors.length > MOST_PREDECESSORS && !isGuaranteedTailCall(call))) break;
    const source = at.block;
    for (at = at.target.first!; at.kind === "phi"; at = at.next!)
      if (at.type === call.type && copies.has(at.incomingFor(source))) copies.add(at);
  }
  return undefined;
}

/** Replaces the jump after a `tail` call by a `ret`, if that is all that it leads to. */
export function duplicateReturn(block: Block, optimizes: boolean): void {
  const branch = block.terminator;
  let call = branch.previous;
  while (call !== null && isMarker(call)) call = call.previous;
  if (branch.kind !== "br" || call?.kind !== "call" || call.tail !== "tail" || call.intrinsic !== "") return;
  const exit = optimizes || isGuaranteedTailCall(call) ? returnAfter(call) : undefined;
  if (exit === undefined) return;
  new Builder(branch).ret(exit.value && call);
  branch.target.removePhiEntries(block);
  branch.erase();
}

/** Whether an exception may come back to `call` from a function whose return address has moved. */
export function mayUnwindAfterJump(call: Call): boolean {
  if (!isTailConvention(call.callingConvention) || !call.mayThrow) return false;
  if (call.kind !== "call") return true;
  return call.tail !== "musttail" && !(call.tail === "tail" && isGuaranteedTailCall(call) && returnAfter(call));
}

/** Makes the frame of such a call independent of the stack pointer that the unwinder finds. */
export function secureUnwinding(call: Call): void {
  const fn = call.function;
  fn.attributes = fn.attributes.withFunction(fn.attributes.function.with('"frame-pointer"', "all"));
  if (call.kind !== "invoke") return;
  const saved = new Builder(call).intrinsic("stacksave", [], types.ptr, [types.ptr]);
  const pad = splitEdge(call.block, call.unwindTarget)!;
  new Builder(pad.terminator).intrinsic("stackrestore", [saved], types.void);
}
