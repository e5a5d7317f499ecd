// What anyone can do with the handle of a coroutine, which is the address of its frame. A frame starts with the
// addresses of the functions that resume and destroy it, and its promise comes next. LLVM's frames do the same, so
// code from either compiler can drive the other's coroutines.
import {
  AttributeList,
  Builder,
  type Call,
  type CallOptions,
  constants,
  type DataLayout,
  type FunctionType,
  type IrFunction,
  type Module,
  types,
  unsupported,
  type Value,
} from "@ordo/core";

/** The signature of the two functions. */
const ENTRY_TYPE: FunctionType = types.function(types.void, [types.ptr]);
/** How they are called. */
export const ENTRY_CALL: CallOptions = {
  type: ENTRY_TYPE,
  callingConvention: "fastcc",
  attributes: AttributeList.empty,
};

/** Where in a frame the address of the function that destroys it is. */
export const destroyOffset = (layout: DataLayout): number => layout.sizeOf(types.ptr);

/** Where in a frame a promise with this alignment is. */
export const promiseOffset = (layout: DataLayout, align: number): number =>
  Math.max(2 * layout.sizeOf(types.ptr), align);

/** Adds a function that can stand at the start of a frame. */
export function addEntry(module: Module, name: string): IrFunction {
  const fn = module.addFunction(module.uniqueName(name), ENTRY_TYPE, { linkage: "internal" });
  fn.callingConvention = "fastcc";
  fn.arguments[0].name = "frame";
  return fn;
}

/** Replaces a call or an invoke by one of the same kind, and returns that. */
export function redirect(call: Call, callee: Value, args: readonly Value[], options: CallOptions): Call {
  const builder = new Builder(call);
  const made =
    call.kind === "invoke"
      ? builder.invoke(callee, args, call.normalTarget, call.unwindTarget, options)
      : builder.call(callee, args, options);
  if (call.hasUses) call.replaceAllUsesWith(made);
  call.erase();
  return made;
}

const IDLE_FRAME = "coro.noop.frame";

/** The frame of the coroutine that does nothing, and is never done. */
function idleFrame(module: Module): Value {
  const known = module.getGlobal(IDLE_FRAME);
  if (known !== undefined) return known;
  const idle = addEntry(module, "coro.noop");
  new Builder(idle.addBlock()).ret();
  const options = { initializer: [idle, idle], linkage: "private", isReadOnly: true } as const;
  return module.addVariable(IDLE_FRAME, types.array(types.ptr, 2), options);
}

/** Lowers a call that takes or gives a handle. Any other is left to be refused: it is outside a coroutine. */
export function lowerHandleOperation(call: Call): void {
  const builder = new Builder(call);
  const { module } = builder;
  const handle = call.operand(0);
  switch (call.intrinsic) {
    case "coro.resume":
    case "coro.destroy": {
      const offset = call.intrinsic === "coro.resume" ? 0 : destroyOffset(module.dataLayout);
      redirect(call, builder.load(types.ptr, builder.offset(handle, offset)), [handle], ENTRY_CALL);
      break;
    }
    case "coro.done":
      call.replaceWith(builder.icmp("eq", builder.load(types.ptr, handle), constants.null));
      break;
    case "coro.noop":
      call.replaceWith(idleFrame(module));
      break;
    case "coro.promise": {
      const [, align, isFromPromise] = call.arguments;
      if (align.kind !== "int" || isFromPromise.kind !== "int")
        throw unsupported("llvm.coro.promise without literal operands", call.function);
      const offset = promiseOffset(module.dataLayout, align.small);
      call.replaceWith(builder.offset(handle, isFromPromise.small === 0 ? offset : -offset));
    }
  }
}
