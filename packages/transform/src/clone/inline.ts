// Replacing a call by the body of its callee. Whether that pays is for the caller to decide.
import {
  attributesAfterInlining,
  type Block,
  Builder,
  type Call,
  constants,
  type Instruction,
  type IrFunction,
  MemoryEffect,
  type ReturnInstruction,
  types,
  type Value,
} from "@ordo/core";
import { isLifetimeMarker } from "../cfg/dead-code.ts";
import { addPhi, moveTail } from "../cfg/split.ts";
import { isPromotable } from "../ssa/promote.ts";
import { BodyCopy } from "./body.ts";
import { calleeSummary } from "./inlinable.ts";
import { OuterHandler } from "./unwinding.ts";

/** The argument as the body sees it: one that is passed by value is copied, unless nothing can tell. */
function passArgument(call: Call, callee: IrFunction, index: number): Value {
  const argument = call.operand(index);
  if (argument.type.kind !== "pointer") return argument;
  const declared = callee.attributes.parameter(index);
  const type = call.attributes.parameter(index).type("byval") ?? declared.type("byval");
  if (type === undefined) return argument;
  const layout = callee.module.dataLayout;
  const align = Math.max(call.argumentAttributes(index).number("align"), layout.preferredAlignOf(type));
  const isAligned = argument.kind === "alloca" && argument.align >= align;
  if (isAligned && (call.memoryEffects & MemoryEffect.Write) === 0 && declared.has("readonly")) return argument;
  const slot = new Builder(call.function.entry.first!).alloca(type, 1, align);
  const size = constants.int(layout.indexType, layout.sizeOf(type));
  const overloads = [slot.type, argument.type, size.type];
  new Builder(call).intrinsic("memcpy", [slot, argument, size, constants.false], types.void, overloads);
  return slot;
}

/** Whether fewer instructions stand before `call` in its block than after it. Takes time in the lesser number. */
function isNearerStart(call: Instruction): boolean {
  let forth = call.next;
  for (let back = call.previous; back !== null && forth !== null; back = back.previous) forth = forth.next;
  return forth !== null;
}

/**
 * Parts the block of a call into one without a terminator, and one that starts with the call. Only the shorter half
 * moves, so that inlining all the calls of a long block takes linear time.
 */
function openGapBefore(call: Call): Block {
  const { block } = call;
  if (block.isAddressTaken || block.predecessors.length > 2 || !isNearerStart(call)) {
    moveTail(call, block.function.addBlock("", block.next));
    return block;
  }
  const head = block.function.addBlock(block.name, block);
  head.takeHead(call);
  for (const predecessor of block.predecessors.slice()) predecessor.terminator.replaceSuccessor(block, head);
  block.name = "";
  return head;
}

/**
 * Bounds the life of the callee's stack memory by the inlined code, so that a loop or a later call can reuse it. That
 * code follows `previous` in `block`, and is left before each of `exits`.
 */
function releaseStack(body: BodyCopy, previous: Instruction | null, block: Block, exits: readonly Instruction[]): void {
  // The slots stand first in the entry block, in the reverse of their order.
  const start = (previous ?? (block === block.function.entry ? body.slots[0] : undefined))?.next ?? block.first!;
  if (body.hasDynamicSlots) {
    const top = new Builder(start).intrinsic("stacksave", [], types.ptr, [types.ptr]);
    for (const exit of exits) new Builder(exit).intrinsic("stackrestore", [top], types.void);
  }
  if (block.function.hasAttribute("optnone")) return;
  for (const slot of body.slots) {
    if (isPromotable(slot) || slot.users.some(isLifetimeMarker)) continue;
    new Builder(start).intrinsic("lifetime.start", [slot], types.void);
    for (const exit of exits) new Builder(exit).intrinsic("lifetime.end", [slot], types.void);
  }
}

/** Makes every copied return jump to `tail`, and returns the call's result there, if it is needed. */
function joinReturns(call: Call, returns: readonly ReturnInstruction[], tail: Block): Value | undefined {
  const merged = call.hasUses && returns.length > 1 ? addPhi(tail, call.type, call.name) : undefined;
  const result = merged ?? returns[0]?.value;
  for (let i = 0; i < returns.length; i++) {
    const { block, location, value } = returns[i];
    merged?.addIncoming(value!, block);
    returns[i].erase();
    new Builder(block).br(tail).location = location;
  }
  return result;
}

function inheritAttributes(caller: IrFunction, callee: IrFunction): void {
  if (callee.personality !== undefined) caller.personality ??= callee.personality;
  const merged = attributesAfterInlining(caller.attributes.function, callee.attributes.function);
  caller.attributes = caller.attributes.withFunction(merged);
}

/**
 * Inlines a call that has no {@link inliningObstacle}, and returns the calls that the copied code makes, intrinsics
 * aside. Code that the arguments rule out is not copied. It may leave blocks that are unreachable or could be merged.
 */
export function inlineCall(call: Call): Call[] {
  const callee = call.calledFunction!;
  const summary = callee.analysis(calleeSummary);
  inheritAttributes(call.function, callee);
  const values: (Value | undefined)[] = new Array(callee.valueIdLimit).fill(undefined);
  let keepsTailCalls = call.kind === "call" && call.tail === "tail";
  for (let i = 0; i < callee.arguments.length; i++) {
    values[i] = passArgument(call, callee, i);
    // A tail call promises not to touch its caller's frame, and this argument points into the new one.
    if (values[i] !== call.operand(i)) keepsTailCalls = false;
  }

  const { onlyExit } = summary;
  const isStraightLine = onlyExit === callee.entry && (call.kind === "call" || !summary.hasThrowingCall);
  const head = isStraightLine ? call.block : openGapBefore(call);
  const previous = isStraightLine ? call.previous : head.last;
  const tail = call.block;
  const handler = call.kind === "invoke" && !isStraightLine ? new OuterHandler(call) : undefined;
  const body = new BodyCopy(callee, call, values, keepsTailCalls, handler);
  if (isStraightLine) body.copyStraightLine();
  else body.copyBlocks(head, handler === undefined ? onlyExit : undefined);
  if (body.slots.length > 0 || body.hasDynamicSlots) {
    const exits = body.returns.length > 0 ? body.returns : [call];
    releaseStack(body, previous, head, handler ? [...exits, ...body.resumes] : exits);
  }
  handler?.forward(body.resumes);
  const result = body.result ?? joinReturns(call, body.returns, tail);
  if (call.hasUses) call.replaceAllUsesWith(result ?? constants.poison(call.type));
  call.erase();
  if (call.kind === "invoke") {
    if (handler === undefined) call.unwindTarget.removePhiEntries(tail);
    new Builder(tail).br(call.normalTarget).location = call.location;
  }
  return body.calls;
}
