// Works out, for the builder, which declaration a call of an intrinsic needs and what types its plain numbers have.
import { CompileError } from "../diagnostics.ts";
import type { IrFunction } from "./function.ts";
import { mayBeMissingFromTable, signatureOf } from "./intrinsic-signatures.ts";
import type { Module } from "./module.ts";
import { type Operand, toValue, typeOf } from "./operands.ts";
import { type Type, types } from "./type.ts";
import type { Value } from "./value.ts";

/** @internal The callee and the arguments. */
export function resolveIntrinsic(
  module: Module,
  name: string,
  args: readonly Operand[],
  result: Type | undefined,
  overloads: readonly Type[] | undefined,
): [IrFunction, Value[]] {
  const signature = signatureOf(name, args.length);
  if (signature === undefined && !mayBeMissingFromTable(name))
    throw new CompileError(`there is no intrinsic named llvm.${name}`);
  const inferred = signature?.infer(result, args.map(typeOf));
  const values = args.map((argument, i) => toValue(argument, inferred?.parameters[i]));
  const given = values.map(({ type }) => type);
  const returned = inferred?.result ?? result ?? given[0] ?? types.void;
  const type = inferred?.isVariadic ? types.function(returned, [], true) : types.function(returned, given);
  const suffix = overloads ?? (name.startsWith("x86.") ? [] : given.slice(0, 1));
  return [module.declareIntrinsic(name, suffix, type), values];
}
