// Giving a local function another signature: a new function takes over its body and name, and every call is remade.
import {
  type Argument,
  AttributeList,
  AttributeSet,
  Builder,
  type Call,
  type IrFunction,
  type Type,
  types,
  type Value,
} from "@ordo/core";
import { eraseIfDead, optionsOfCall } from "@ordo/transform";

const KEPT_PROPERTIES = [
  "callingConvention",
  "personality",
  "garbageCollector",
  "prefix",
  "prologue",
  "section",
  "comdat",
  "align",
  "unnamedAddress",
  "attachments",
] as const;

/** One parameter of the new signature. */
export interface Parameter {
  readonly type: Type;
  /** The old parameter whose attributes it keeps, if any. */
  readonly keeps: number | undefined;
  /** Makes the value to pass, just before a call of the old function. */
  pass(call: Call, builder: Builder): Value;
  /** Makes the body use the new parameter. */
  receive(argument: Argument): void;
}

/** A parameter that stays as it is. */
export function unchanged(old: Argument): Parameter {
  return {
    type: old.type,
    keeps: old.index,
    pass: (call) => call.operand(old.index),
    receive(argument) {
      argument.name = old.name;
      old.replaceAllUsesWith(argument);
    },
  };
}

function rearrange(attributes: AttributeList, parameters: readonly Parameter[], keepsResult: boolean): AttributeList {
  // Only the first two parameters can be sret.
  const sets = parameters.map(({ keeps }, i) =>
    keeps === undefined
      ? AttributeSet.empty
      : attributes.parameter(keeps).without("returned", ...(i > 1 ? ["sret"] : [])),
  );
  return new AttributeList(
    attributes.function.without("allocsize"),
    keepsResult ? attributes.result : AttributeSet.empty,
    sets,
  );
}

function remakeCall(call: Call, callee: IrFunction, parameters: readonly Parameter[], keepsResult: boolean): void {
  const builder = new Builder(call);
  const args = parameters.map((parameter) => parameter.pass(call, builder));
  const attributes = rearrange(call.attributes, parameters, keepsResult);
  const options = {
    ...optionsOfCall(call),
    type: callee.functionType,
    attributes,
    flags: keepsResult ? call.flags : 0,
  };
  const made =
    call.kind === "invoke"
      ? builder.invoke(callee, args, call.normalTarget, call.unwindTarget, options)
      : builder.call(callee, args, { ...options, tail: call.kind === "call" ? call.tail : "" });
  if (keepsResult) {
    made.name = call.name;
    made.attachments = call.attachments;
    call.replaceAllUsesWith(made);
  }
  call.erase();
  for (const operand of call.operands) if (operand.isInstruction() && operand.isPure) eraseIfDead(operand);
}

function dropResults(fn: IrFunction): void {
  for (const block of fn.blocks) {
    const old = block.terminator;
    if (old.kind !== "ret") continue;
    old.erase();
    new Builder(block).ret().location = old.location;
    eraseIfDead(old.operand(0));
  }
}

/** Replaces a function, all of whose calls are given, and returns its replacement. A dropped result must be unused. */
export function changeSignature(
  old: IrFunction,
  calls: readonly Call[],
  parameters: readonly Parameter[],
  keepsResult: boolean,
): IrFunction {
  const { module, name, isUnnamed } = old;
  const type = types.function(
    keepsResult ? old.functionType.result : types.void,
    parameters.map((parameter) => parameter.type),
  );
  const fn = module.addFunction(module.uniqueName(name), type, { linkage: old.linkage });
  for (const property of KEPT_PROPERTIES) Object.assign(fn, { [property]: old[property] });
  fn.attributes = rearrange(old.attributes, parameters, keepsResult);
  for (const call of calls) remakeCall(call, fn, parameters, keepsResult);
  fn.takeBodyFrom(old);
  for (const argument of fn.arguments) parameters[argument.index].receive(argument);
  if (type.result !== old.functionType.result) dropResults(fn);
  module.erase(old);
  module.rename(fn, name);
  fn.isUnnamed = isUnnamed;
  return fn;
}
