// The inliner. Functions come to it callees first, so each callee has been simplified, and has had its own calls
// inlined, before its size is judged. The calls that an inlined body makes are judged again, with their new arguments.
import { type Block, type Call, defineFunctionPass, type FunctionPass, type IrFunction } from "@ordo/core";
import { inlineCall, removeUnreachableBlocks } from "@ordo/transform";
import { blockFrequencies } from "./frequency.ts";
import { type InlineOptions, isLastCall, refusal, type Site } from "./policy.ts";

/** A caller that has grown by this many instructions takes only calls whose bodies move rather than copy. */
const MAX_GROWTH = 50_000;

/** A call, and the inlined call that it came from. */
interface Candidate extends Site {
  readonly call: Call;
  readonly callee: IrFunction;
  readonly origin: Candidate | undefined;
}

function definedCallee(call: Call): IrFunction | undefined {
  const callee = call.calledFunction;
  return callee?.isDeclaration === false ? callee : undefined;
}

function findCandidates(fn: IrFunction): Candidate[] {
  const calls: Call[] = [];
  for (let block: Block | null = fn.entry; block !== null; block = block.next) {
    for (let instruction = block.first; instruction !== null; instruction = instruction.next) {
      if (instruction.isCall() && definedCallee(instruction) !== undefined) calls.push(instruction);
    }
  }
  if (calls.length === 0) return [];
  const frequencies = blockFrequencies(fn);
  const isCallerRecursive = calls.some((call) => call.callee === fn);
  return calls.map((call) => ({
    call,
    callee: call.calledFunction!,
    origin: undefined,
    frequency: frequencies.get(call.block) ?? "cold",
    isCallerRecursive,
  }));
}

/** Whether the call comes from inlining its own callee, so that inlining it again might never end. */
function repeatsItself({ callee, origin }: Candidate): boolean {
  for (let earlier = origin; earlier !== undefined; earlier = earlier.origin)
    if (earlier.callee === callee) return true;
  return false;
}

/** Replaces the calls that are worth it by the bodies of their callees. */
export const inline: FunctionPass<InlineOptions> = defineFunctionPass((fn, context) => {
  const { threshold } = context.options;
  const options = context.level === 3 ? { threshold, "common-threshold": threshold } : context.options;
  const sizeLimit = fn.valueIdLimit + MAX_GROWTH;
  const candidates = findCandidates(fn);
  let count = 0;
  for (const candidate of candidates) {
    const { call, callee, frequency, isCallerRecursive } = candidate;
    const isTooLarge = fn.valueIdLimit > sizeLimit && !isLastCall(callee);
    const reason = repeatsItself(candidate)
      ? "it is recursive"
      : isTooLarge
        ? "the caller is too large"
        : refusal(call, callee, candidate, options);
    if (reason !== undefined) {
      context.remarkMissed(call, `@${callee.name} is not inlined: ${reason}`);
      // The mark goes with the call into whatever this function is inlined into.
      if (frequency === "cold") call.attributes = call.attributes.withFunction(call.attributes.function.with("cold"));
      continue;
    }
    context.remark(call, `@${callee.name} is inlined`);
    for (const made of inlineCall(call)) {
      const next = definedCallee(made);
      if (next !== undefined)
        candidates.push({ call: made, callee: next, origin: candidate, frequency, isCallerRecursive });
    }
    count++;
    // Erasing the body now, rather than with the other dead globals, lets the calls in it stop counting as uses.
    if (callee.hasLocalLinkage && !callee.hasUses && !callee.isUsedInConstant && callee.comdat === undefined)
      fn.module.erase(callee);
  }
  if (count === 0) return;
  removeUnreachableBlocks(fn);
  context.count("inlined", count);
});
