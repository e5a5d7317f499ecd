// The inliners. Functions come to them callees first, so each callee has been simplified, and has had its own calls
// inlined, before its size is judged. Two of them run before the costly passes, which then never see the callee.
import {
  type Block,
  type Call,
  defineFunctionPass,
  type FunctionPass,
  type IrFunction,
  type PassContext,
} from "@ordo/core";
import { inlineCall, removeUnreachableBlocks } from "@ordo/transform";
import { blockFrequencies } from "./frequency.ts";
import { type InlineOptions, isLastCall, isTiny, lastCallRefusal, prohibition, refusal, type Site } from "./policy.ts";

/** A caller that has grown by this many instructions takes only calls whose bodies move rather than copy. */
const MAX_GROWTH = 50_000;

/** A call, and the inlined call that it came from. */
interface Candidate extends Site {
  readonly call: Call;
  readonly origin: Candidate | undefined;
  readonly callee: IrFunction;
}

function definedCallee(call: Call): IrFunction | undefined {
  const callee = call.calledFunction;
  return callee?.isDeclaration === false ? callee : undefined;
}

function findCalls(fn: IrFunction, isWanted: (callee: IrFunction) => boolean): Call[] {
  const calls: Call[] = [];
  for (let block: Block | null = fn.entry; block !== null; block = block.next) {
    for (let instruction = block.first; instruction !== null; instruction = instruction.next) {
      if (!instruction.isCall()) continue;
      const callee = definedCallee(instruction);
      if (callee !== undefined && isWanted(callee)) calls.push(instruction);
    }
  }
  return calls;
}

function callsItself(fn: IrFunction): boolean {
  for (let use = fn.firstUse; use !== null; use = use.next) if (use.user.function === fn) return true;
  return false;
}

function replaceByBody(call: Call, context: PassContext<unknown>): Call[] {
  const callee = call.calledFunction!;
  context.remark(call, `@${callee.name} is inlined`);
  context.count("inlined");
  const calls = inlineCall(call);
  // Erasing the body now, rather than with the other dead globals, lets the calls in it stop counting as uses.
  if (callee.hasLocalLinkage && !callee.hasUses && !callee.isUsedInConstant && callee.comdat === undefined)
    callee.module.erase(callee);
  return calls;
}

/** Why a call may not be inlined however little it costs. */
function limitReached({ call, callee, origin }: Candidate, sizeLimit: number): string | undefined {
  for (let earlier = origin; earlier !== undefined; earlier = earlier.origin)
    if (earlier.callee === callee) return "it is recursive";
  return call.function.valueIdLimit > sizeLimit && !isLastCall(callee) ? "the caller is too large" : undefined;
}

/** Replaces the calls that are worth it by the bodies of their callees, and judges the calls in those again. */
export const inline: FunctionPass<InlineOptions> = defineFunctionPass((fn, context) => {
  const calls = findCalls(fn, () => true);
  if (calls.length === 0) return;
  const { threshold } = context.options;
  const options = context.level === 3 ? { threshold, "common-threshold": threshold } : context.options;
  const { controlFlowVersion, valueIdLimit } = fn;
  const frequencies = blockFrequencies(fn);
  const isCallerRecursive = callsItself(fn);
  const candidates = calls.map((call): Candidate => {
    return {
      call,
      callee: call.calledFunction!,
      origin: undefined,
      frequency: frequencies.get(call.block) ?? "cold",
      isCallerRecursive,
    };
  });
  for (const candidate of candidates) {
    const { call, callee, frequency } = candidate;
    const reason = limitReached(candidate, valueIdLimit + MAX_GROWTH) ?? refusal(call, callee, candidate, options);
    if (reason !== undefined) {
      context.remarkMissed(call, `@${callee.name} is not inlined: ${reason}`);
      // The mark goes with the call into whatever this function is inlined into.
      if (frequency === "cold") call.attributes = call.attributes.withFunction(call.attributes.function.with("cold"));
      continue;
    }
    for (const made of replaceByBody(call, context)) {
      const next = definedCallee(made);
      if (next !== undefined)
        candidates.push({ call: made, callee: next, origin: candidate, frequency, isCallerRecursive });
    }
  }
  if (fn.controlFlowVersion !== controlFlowVersion) removeUnreachableBlocks(fn);
});

/** Inlines the functions that are hardly larger than a call of them, such as accessors and wrappers. */
export const inlineTiny: FunctionPass = defineFunctionPass((fn, context) => {
  for (const call of findCalls(fn, isTiny))
    if (prohibition(call, call.calledFunction!) === undefined) replaceByBody(call, context);
});

/** Inlines the local functions that have one call, so that their code is optimized once rather than twice. */
export const inlineOnce: FunctionPass = defineFunctionPass((fn, context) => {
  const calls = findCalls(fn, isLastCall);
  const isRecursive = calls.length > 0 && callsItself(fn);
  for (const call of calls)
    if (lastCallRefusal(call, call.calledFunction!, isRecursive) === undefined) replaceByBody(call, context);
});
