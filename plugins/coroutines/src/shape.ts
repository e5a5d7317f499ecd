// Finds the parts of a coroutine, and brings it to the form that splitting needs: scalars are SSA values, every slot of
// fixed size is in the entry block, and each suspension and each end starts a block.
import {
  type AllocaInstruction,
  Builder,
  type Call,
  type CallInstruction,
  CompileError,
  constants,
  type IrFunction,
  isZero,
  types,
} from "@ordo/core";
import { isPromotable, promoteSlots, splitBlock, splitEdge } from "@ordo/transform";
import { ENTRY_CALL, redirect } from "./handles.ts";

/** A coroutine before it is split. */
export interface Shape {
  readonly function: IrFunction;
  /** Its value is the frame. */
  readonly begin: CallInstruction;
  promise: AllocaInstruction | undefined;
  readonly suspensions: CallInstruction[];
  /** Where control goes back to whoever started or resumed it. */
  readonly ends: CallInstruction[];
  /** Where an exception leaves it. */
  readonly unwindingEnds: CallInstruction[];
  /** The calls that resume another coroutine as this one suspends. They must not use up the stack. */
  readonly transfers: CallInstruction[];
}

/** Whether a front end has said that a slot is used after the frame may be gone. */
export const isOutsideFrame = (slot: AllocaInstruction): boolean =>
  slot.getMetadata("coro.outside.frame") !== undefined;

/** A struct that is passed by value lives in the caller's stack, which the coroutine outlasts. */
function copyArgumentsPassedByValue(fn: IrFunction): void {
  const builder = new Builder(fn.entry.first!);
  for (const argument of fn.arguments) {
    const type = argument.attributes.type("byval");
    if (type === undefined) continue;
    const slot = builder.alloca(type, 1, argument.attributes.number("align"));
    argument.replaceAllUsesWith(slot);
    builder.memcpy(slot, argument, fn.module.dataLayout.sizeOf(type));
  }
}

function promoteScalars(fn: IrFunction): void {
  const slots = [...fn.instructions].filter(
    (slot): slot is AllocaInstruction => slot.kind === "alloca" && slot.count.kind === "int",
  );
  for (const slot of slots) if (slot.block !== fn.entry) slot.moveBefore(fn.entry.first!);
  promoteSlots(
    fn,
    slots.filter((slot) => isPromotable(slot) && !isOutsideFrame(slot)),
  );
}

/** Calls the awaiter through the function that the front end wrapped it in. */
function lowerAwait(call: Call, shape: Shape): void {
  const [awaiter, handle, wrapper] = call.arguments;
  const givesHandle = call.intrinsic === "coro.await.suspend.handle";
  const type = types.function(givesHandle ? types.ptr : call.type, [types.ptr, types.ptr]);
  const made = redirect(call, wrapper, [awaiter, handle], { type });
  if (!givesHandle) return;
  const builder = new Builder(
    made.kind === "invoke" ? splitEdge(made.block, made.normalTarget)!.terminator : made.next!,
  );
  builder.location = made.location;
  shape.transfers.push(builder.call(builder.load(types.ptr, made), [made], ENTRY_CALL));
}

function sort(call: Call, shape: Shape): void {
  const { intrinsic } = call;
  if (intrinsic.startsWith("coro.await.suspend.")) lowerAwait(call, shape);
  else if (call.kind !== "call") return;
  else if (intrinsic === "coro.suspend") shape.suspensions.push(call);
  else if (intrinsic === "coro.end") (isZero(call.operand(1)) ? shape.ends : shape.unwindingEnds).push(call);
  else if (intrinsic === "coro.frame") call.replaceWith(shape.begin);
  // The frame is always on the heap.
  else if (intrinsic === "coro.alloc") call.replaceWith(constants.true);
  else if (intrinsic === "coro.free") call.replaceWith(shape.begin);
  else if (intrinsic === "coro.begin" && call !== shape.begin)
    throw new CompileError(`@${shape.function.name} has more than one llvm.coro.begin`);
}

/** The shape of the coroutine that has this `llvm.coro.begin`. */
export function findShape(begin: CallInstruction): Shape {
  const fn = begin.function;
  const id = begin.operand(0);
  if (id.kind !== "call" || id.intrinsic !== "coro.id")
    throw new CompileError(`the llvm.coro.begin of @${fn.name} needs the token of an llvm.coro.id`);
  const promise = id.operand(1);
  if (promise.kind !== "alloca" && promise.kind !== "null")
    throw new CompileError(`the promise of @${fn.name} must be an alloca or null`);
  copyArgumentsPassedByValue(fn);
  promoteScalars(fn);
  id.setOperand(1, constants.null);
  const shape: Shape = {
    function: fn,
    begin,
    promise: promise.kind === "alloca" ? promise : undefined,
    suspensions: [],
    ends: [],
    unwindingEnds: [],
    transfers: [],
  };
  for (const call of [...fn.instructions]) if (call.isCall()) sort(call, shape);
  // Going backwards, splitting a block never moves the same instruction twice.
  for (const call of [...shape.suspensions, ...shape.ends].reverse()) splitBlock(call);
  return shape;
}
