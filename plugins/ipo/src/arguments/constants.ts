// Constants that cross calls: an argument that is the same at every call, and a result that is always the same.
import {
  type Argument,
  type Call,
  defineModulePass,
  type IrFunction,
  MemoryEffect,
  type ModulePass,
  type Value,
} from "@ordo/core";
import { returnedValues } from "../attributes/behaviour.ts";
import { allCallsOf } from "./callers.ts";

/** The one constant among some values, leaving out `ignored` and poison. */
function soleConstant(values: readonly Value[], ignored?: Value): Value | undefined {
  const defined = values.filter((value) => value !== ignored && value.kind !== "poison");
  const [first] = defined;
  return first?.isConstant() && first.kind !== "undef" && defined.every((value) => value === first) ? first : undefined;
}

function constantArgument(argument: Argument, calls: readonly Call[]): Value | undefined {
  if (!argument.hasUses || argument.attributes.has("byval") || argument.attributes.has("inalloca")) return undefined;
  const first = calls[0]?.operand(argument.index);
  if (first === undefined || (first !== argument && !first.isConstant())) return undefined;
  return soleConstant(
    calls.map((call) => call.operand(argument.index)),
    argument,
  );
}

function constantResult(fn: IrFunction): Value | undefined {
  if (fn.functionType.result.kind === "void") return undefined;
  return soleConstant(returnedValues(fn));
}

/** Propagates constant arguments into local functions, and their constant results out. */
export const ipconstprop: ModulePass = defineModulePass((module, context) => {
  const waiting = new Set(module.functions);
  const replace = (value: Value, constant: Value): void => {
    for (const user of value.users) {
      const affected = user.kind === "ret" ? user.function : user.isCall() ? user.calledFunction : undefined;
      if (affected !== undefined) waiting.add(affected);
    }
    value.replaceAllUsesWith(constant);
  };
  for (const fn of waiting) {
    waiting.delete(fn);
    const calls = allCallsOf(fn);
    if (calls === undefined) continue;
    for (const argument of fn.arguments) {
      const constant = constantArgument(argument, calls);
      if (constant === undefined) continue;
      replace(argument, constant);
      // What `noalias` promised of the argument does not hold for the global that it was.
      fn.attributes = fn.attributes.withParameter(argument.index, argument.attributes.without("noalias"));
      if (constant.type.kind === "pointer") forgetArgumentEffects(fn, calls);
      context.count("arguments");
    }
    const result = constantResult(fn);
    for (const call of result === undefined ? [] : calls.filter((call) => call.hasUses)) {
      replace(call, result!);
      context.count("results");
    }
  }
});

/** What a function did through an argument, it may now do to other memory. */
function forgetArgumentEffects(fn: IrFunction, calls: readonly Call[]): void {
  for (const owner of [fn, ...calls]) {
    const own = owner.attributes.function;
    const effects = own.memoryEffects | ((own.memoryEffects & MemoryEffect.Arguments) << 4);
    if (effects !== own.memoryEffects) owner.attributes = owner.attributes.withFunction(own.withMemoryEffects(effects));
  }
}
