// Lowers the coroutines of C++20 and of hand-written IR, in LLVM's "switched-resume" form.
//
// A coroutine becomes three functions around a frame on the heap. The ramp is the original: it makes the frame, and
// runs to the first suspension. The continuation is a copy that starts at whichever suspension the frame names. The
// destroyer marks the frame as being destroyed, and calls the continuation.
//
// It runs before any other pass, so that none has to know that a suspension returns twice, perhaps on another thread.
import {
  type CallInstruction,
  constants,
  defineModulePass,
  type IrFunction,
  type ModulePass,
  type TailKind,
  unsupported,
} from "@ordo/core";
import { removeUnreachableBlocks } from "@ordo/transform";
import { buildContinuation } from "./continuation.ts";
import { Frame } from "./frame.ts";
import { lowerHandleOperation } from "./handles.ts";
import { finishRamp, recordStates } from "./ramp.ts";
import { findShape } from "./shape.ts";
import { moveSlotsToFrame } from "./slots.ts";
import { spillAcrossSuspensions } from "./spills.ts";

function split(begin: CallInstruction, transferKind: TailKind): Frame {
  const shape = findShape(begin);
  const frame = new Frame(shape);
  moveSlotsToFrame(shape, frame);
  recordStates(shape, frame);
  const continuation = buildContinuation(shape, frame, transferKind);
  spillAcrossSuspensions(shape, frame, continuation);
  finishRamp(shape, frame, continuation.function);
  for (const fn of [shape.function, continuation.function]) answerSizes(fn, frame);
  return frame;
}

function answerSizes(fn: IrFunction, frame: Frame): void {
  for (const call of fn.instructions) {
    if (call.kind !== "call" || (call.intrinsic !== "coro.size" && call.intrinsic !== "coro.align")) continue;
    call.replaceWith(constants.int(call.type, call.intrinsic === "coro.size" ? frame.size : frame.align));
  }
}

/** Splits every coroutine, and lowers the operations on their handles. */
export const coroSplit: ModulePass = defineModulePass((module, context) => {
  const declarations = module.functions.filter(({ intrinsic }) => intrinsic.startsWith("coro."));
  for (const { intrinsic, users } of declarations) {
    if (users.length > 0 && intrinsic.startsWith("coro.id."))
      throw unsupported(`a coroutine with llvm.${intrinsic}`, users[0].function);
  }
  for (const begin of module.getFunction("llvm.coro.begin")?.users.reverse() ?? []) {
    const fn = begin.function;
    removeUnreachableBlocks(fn);
    if (!begin.isAttached) continue;
    const { size } = split(begin as CallInstruction, context.costs.mayLackTailCalls ? "tail" : "musttail");
    context.count("split");
    context.remark(fn, `its frame has ${size} bytes`);
  }
  for (const declaration of module.functions) {
    if (!declaration.intrinsic.startsWith("coro.")) continue;
    for (const call of declaration.users) if (call.isCall()) lowerHandleOperation(call);
    if (!declaration.hasUses) module.erase(declaration);
  }
});
