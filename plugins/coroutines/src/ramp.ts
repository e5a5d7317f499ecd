// What the original function becomes: the ramp, which sets the frame up and runs until the coroutine first suspends.
import {
  Builder,
  type CallInstruction,
  constants,
  type Instruction,
  type IrFunction,
  isZero,
  types,
  type Value,
} from "@ordo/core";
import { foldTerminator, removeUnreachableBlocks } from "@ordo/transform";
import type { Frame } from "./frame.ts";
import { addEntry, destroyOffset, ENTRY_CALL } from "./handles.ts";
import type { Shape } from "./shape.ts";

const isFinal = (suspension: CallInstruction): boolean => !isZero(suspension.operand(1));

/**
 * Stores the state at each `llvm.coro.save`, from where on another thread may resume the coroutine. One that is at its
 * final suspension, or that an exception has left, has no function to resume it, which is how a handle tells that it is
 * done.
 */
export function recordStates({ begin, suspensions, unwindingEnds }: Shape, frame: Frame): void {
  const record = (index: number, position: Instruction): void => {
    const builder = new Builder(position);
    builder.store(constants.int(types.i32, 2 * index), builder.offset(begin, frame.stateOffset));
    if (isFinal(suspensions[index])) builder.store(constants.null, begin);
  };
  for (const [index, suspension] of suspensions.entries()) {
    const save = suspension.operand(0);
    record(index, save.isInstruction() ? save : suspension);
    suspension.setOperand(0, constants.zero(types.token));
  }
  const last = suspensions.findIndex(isFinal);
  for (const end of last < 0 ? [] : unwindingEnds) record(last, end);
  for (const call of begin.function.instructions)
    if (call.kind === "call" && call.intrinsic === "coro.save") call.erase();
}

/** Answers the questions whose answers tell the ramp from the continuation, and drops the branches that they rule out. */
export function settleSide(fn: IrFunction, isRamp: boolean): void {
  for (const call of fn.instructions) {
    if (call.kind !== "call") continue;
    if (call.intrinsic === "coro.suspend") call.replaceWith(constants.int(types.i8, -1));
    else if (call.intrinsic === "coro.is_in_ramp") call.replaceWith(constants.bool(isRamp));
    else if (call.intrinsic === "coro.end") {
      if (call.hasUses) call.replaceAllUsesWith(constants.bool(!isRamp));
      call.erase();
    }
  }
  for (const block of fn.blocks) foldTerminator(block);
}

function buildDestroyer(ramp: IrFunction, frame: Frame, continuation: IrFunction): Value {
  const fn = addEntry(ramp.module, `${ramp.name}.destroy`);
  // It would only become a second copy of the continuation.
  const attributes = ENTRY_CALL.attributes!.withFunction(ENTRY_CALL.attributes!.function.with("noinline"));
  fn.attributes = continuation.attributes;
  const builder = new Builder(fn.addBlock());
  const state = builder.offset(fn.arguments[0], frame.stateOffset);
  builder.store(builder.binary("or", builder.load(types.i32, state), 1), state);
  builder.call(continuation, fn.arguments, { ...ENTRY_CALL, attributes, tail: "tail" });
  builder.ret();
  return fn;
}

/** Leaves no trace of the coroutine in the original function. */
export function finishRamp({ function: fn, begin }: Shape, frame: Frame, continuation: IrFunction): void {
  const builder = new Builder(begin.next!);
  builder.store(continuation, begin);
  builder.store(buildDestroyer(fn, frame, continuation), builder.offset(begin, destroyOffset(frame.layout)));
  const [id, memory] = begin.arguments;
  begin.replaceWith(memory);
  (id as Instruction).erase();
  settleSide(fn, true);
  removeUnreachableBlocks(fn);
  fn.attributes = fn.attributes.withFunction(fn.attributes.function.without("presplitcoroutine"));
}
