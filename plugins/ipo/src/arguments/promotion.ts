// Passes by value what a local function only loads through a pointer argument. The caller then loads it, and can often
// keep the object in registers. The loads move to the call, so memory must not change between there and where they were.
import { isDereferenceable } from "@ordo/analysis";
import {
  type Argument,
  type Call,
  decomposeGep,
  defineModulePass,
  type Instruction,
  type IrFunction,
  type LoadInstruction,
  MemoryEffect,
  type ModulePass,
} from "@ordo/core";
import { eraseWithOperands } from "@ordo/transform";
import { allCallsOf } from "./callers.ts";
import { changeSignature, type Parameter, unchanged } from "./signature.ts";

const MAX_PARTS = 2;
const MAX_PARAMETERS = 6;

/** The loads of each offset, if loading is all that is done with the argument. */
function loadsByOffset(argument: Argument): Map<number, LoadInstruction[]> | undefined {
  const loads = new Map<number, LoadInstruction[]>();
  const pending = argument.users.map((user) => ({ user, offset: 0 }));
  for (const { user, offset } of pending) {
    const parts =
      user.kind === "getelementptr" && user.hasUses
        ? decomposeGep(user, argument.function.module.dataLayout)
        : undefined;
    if (parts?.terms.length === 0)
      for (const next of user.users) pending.push({ user: next, offset: offset + parts.offset });
    else if (user.kind !== "load" || !user.isSimple || user.type.kind === "struct" || user.type.kind === "array")
      return undefined;
    else if (loads.has(offset)) loads.get(offset)!.push(user);
    else loads.set(offset, [user]);
  }
  return loads.size <= MAX_PARTS ? loads : undefined;
}

/** The first instruction of the entry block that may write or leave. What stands before it runs at every call. */
function firstEffect(fn: IrFunction): Instruction {
  let instruction = fn.entry.first!;
  while (!instruction.hasSideEffects) instruction = instruction.next!;
  return instruction;
}

function promote(argument: Argument, barrier: Instruction): Parameter[] | undefined {
  const { attributes, function: fn } = argument;
  const loads = argument.type.kind === "pointer" && !attributes.has("sret") ? loadsByOffset(argument) : undefined;
  if (loads === undefined || loads.size === 0) return undefined;
  const layout = fn.module.dataLayout;
  const isNeverWritten =
    attributes.has("noalias") ||
    attributes.has("byval") ||
    (fn.attributes.function.memoryEffects & MemoryEffect.Write) === 0;
  const isEarly = (load: LoadInstruction): boolean => load.block === barrier.block && load.comesBefore(barrier);
  const parameters: Parameter[] = [];
  for (const [offset, group] of [...loads].sort(([a], [b]) => a - b)) {
    const { type, pointer } = group[0];
    const early = group.find(isEarly);
    if (!group.every((load) => load.type === type && (isNeverWritten || isEarly(load)))) return undefined;
    if (early === undefined && !isDereferenceable(pointer, layout.storeSizeOf(type), 1, layout)) return undefined;
    const align = attributes.has("byval") ? 1 : (early?.align ?? 1);
    parameters.push({
      type,
      keeps: undefined,
      pass: (call, builder) => builder.load(type, builder.offset(call.operand(argument.index), offset), { align }),
      receive(value) {
        for (const load of group) {
          load.replaceAllUsesWith(value);
          eraseWithOperands(load);
        }
      },
    });
  }
  return parameters;
}

/** Replaces pointer arguments by the few values that are loaded through them. */
export const argpromotion: ModulePass = defineModulePass((module, context) => {
  for (const fn of module.functions) {
    const calls = fn.hasAttribute("allockind") ? undefined : allCallsOf(fn);
    if (calls === undefined || calls.some((call) => call.function === fn)) continue;
    const barrier = firstEffect(fn);
    const promoted = fn.arguments.map((argument) => promote(argument, barrier));
    const parameters = fn.arguments.flatMap((argument) => promoted[argument.index] ?? [unchanged(argument)]);
    const count = promoted.filter((parts) => parts !== undefined).length;
    if (count === 0 || parameters.length > Math.max(MAX_PARAMETERS, fn.arguments.length)) continue;
    // Where a float or a vector goes depends on the processor, so both sides must have the same.
    const addsOthers = promoted.some((parts) =>
      parts?.some(({ type }) => type.kind === "vector" || type.kind === "float"),
    );
    const agrees = ({ function: caller }: Call): boolean =>
      context.canInline(caller, fn) && context.canInline(fn, caller);
    if (addsOthers && !calls.every(agrees)) continue;
    changeSignature(fn, calls, parameters, true);
    context.count("arguments", count);
  }
});
