// Records on a finished function what its callers may assume. Only a definition that is sure to be the one that runs
// is summarized: another copy of an inline function may have been optimized less, and so may do more.
import { ValueFacts } from "@ordo/analysis";
import {
  type Argument,
  type AttributeSet,
  defineFunctionPass,
  type FunctionPass,
  type IrFunction,
  MemoryEffect,
  type Use,
  type Value,
} from "@ordo/core";
import { behaviourOf, returnedValues } from "./behaviour.ts";
import { summarizeUses, Usage } from "./pointer-uses.ts";

function ownAttributes(fn: IrFunction): AttributeSet {
  const { effects, mayThrow, mayReturn, mayRunForEver } = behaviourOf(fn);
  let own = fn.attributes.function;
  if ((own.memoryEffects & ~effects) !== 0) own = own.withMemoryEffects(own.memoryEffects & effects);
  if (!mayThrow) own = own.with("nounwind");
  if (!mayReturn) own = own.with("noreturn");
  const mustFinish = own.has("mustprogress") && (effects & MemoryEffect.Write) === 0;
  return mayReturn && (!mayRunForEver || mustFinish) ? own.with("willreturn") : own;
}

function argumentAttributes(argument: Argument): AttributeSet {
  let set = argument.attributes;
  if (argument.type.kind !== "pointer" || set.has("inalloca") || set.has("preallocated")) return set;
  const ignoreRecursion = ({ user, index }: Use): number | undefined =>
    user.isCall() && user.calledFunction === argument.function && index === argument.index ? 0 : undefined;
  const usage = summarizeUses(argument.uses, ignoreRecursion);
  if ((usage & (Usage.Escaped | Usage.Returned)) !== 0) return set;
  if (!set.isNotCaptured) set = set.with("captures", (usage & Usage.Compared) !== 0 ? "address" : "none");
  const isDescribed = set.has("readnone") || set.has("writeonly") || set.has("writable") || set.has("initializes");
  return (usage & Usage.Written) !== 0 || isDescribed ? set : set.with("readonly");
}

/** Whether a returned pointer is null, or fresh memory that nothing else has been told of. */
function isFresh(returned: Value): boolean {
  const origins = new Set([returned]);
  for (const origin of origins) {
    if (origin.kind === "phi") for (const incoming of origin.operands) origins.add(incoming);
    else if (origin.kind === "select") origins.add(origin.ifTrue).add(origin.ifFalse);
    else if (
      origin.isCall()
        ? !origin.resultAttributes.has("noalias") || summarizeUses(origin.uses) >= Usage.Escaped
        : origin.kind !== "null"
    )
      return false;
  }
  return true;
}

function resultAttributes(fn: IrFunction): AttributeSet {
  let set = fn.attributes.result;
  if (fn.functionType.result.kind !== "pointer") return set;
  const returned = returnedValues(fn);
  const facts = new ValueFacts(fn);
  if (returned.every((value) => facts.isNonZero(value))) set = set.with("nonnull");
  return returned.every(isFresh) ? set.with("noalias") : set;
}

/** Infers what memory a function touches, whether it throws and returns, and what becomes of its pointers. */
export const functionAttrs: FunctionPass = defineFunctionPass((fn, context) => {
  if (!fn.hasExactDefinition || fn.hasAttribute("naked")) return;
  let attributes = fn.attributes.withFunction(ownAttributes(fn)).withResult(resultAttributes(fn));
  for (const argument of fn.arguments)
    attributes = attributes.withParameter(argument.index, argumentAttributes(argument));
  if (attributes !== fn.attributes) context.count("functions");
  fn.attributes = attributes;
});
