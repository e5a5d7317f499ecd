// The inliners that take one caller at a time. Functions come to them callees first, so each callee has been
// simplified, and has had its own calls inlined, before its size is judged.
import {
  type AttributeList,
  type Block,
  type Call,
  defineFunctionPass,
  type FunctionPass,
  type IrFunction,
} from "@ordo/core";
import { isLastCall, removeUnreachableBlocks } from "@ordo/transform";
import { blockFrequencies } from "./frequency.ts";
import { callsItself, type InlineOptions, isTiny, prohibition, refusal, type Site } from "./policy.ts";
import { replaceByBody } from "./replace.ts";

/** A caller that has grown by this many instructions takes only calls whose bodies move rather than copy. */
const MAX_GROWTH = 50_000;

/** A call, and the inlined call that it came from. */
interface Candidate {
  readonly call: Call;
  readonly callee: IrFunction;
  readonly origin: Candidate | undefined;
  readonly site: Site;
}

function definedCallee(call: Call): IrFunction | undefined {
  const callee = call.calledFunction;
  return callee?.isDeclaration === false ? callee : undefined;
}

function findCalls(fn: IrFunction): Call[] {
  const calls: Call[] = [];
  for (let block: Block | null = fn.entry; block !== null; block = block.next) {
    for (let instruction = block.first; instruction !== null; instruction = instruction.next) {
      const { kind } = instruction;
      if ((kind === "call" || kind === "invoke") && definedCallee(instruction) !== undefined) calls.push(instruction);
    }
  }
  return calls;
}

const coldLists = new WeakMap<AttributeList, AttributeList>();

/** The mark goes with the call into whatever its function is inlined into. */
function markCold(call: Call): void {
  const { attributes } = call;
  if (!coldLists.has(attributes)) coldLists.set(attributes, attributes.withFunction(attributes.function.with("cold")));
  call.attributes = coldLists.get(attributes)!;
}

/** Why a call may not be inlined however little it costs. */
function limitReached({ call, callee, origin }: Candidate, sizeLimit: number): string | undefined {
  for (let earlier = origin; earlier !== undefined; earlier = earlier.origin)
    if (earlier.callee === callee) return "it is recursive";
  return call.function.valueIdLimit > sizeLimit && !isLastCall(callee) ? "the caller is too large" : undefined;
}

function firstCandidates(fn: IrFunction, calls: readonly Call[]): Candidate[] {
  const frequencies = blockFrequencies(fn);
  const isCallerRecursive = callsItself(fn);
  let repeatedCalls = 0;
  for (let i = 0; i < calls.length; i++) {
    const frequency = frequencies[calls[i].block.id];
    if (isCallerRecursive ? frequency !== "cold" : frequency === "hot") repeatedCalls++;
  }
  return calls.map((call) => ({
    call,
    callee: call.calledFunction!,
    origin: undefined,
    site: { frequency: frequencies[call.block.id], isCallerRecursive, repeatedCalls },
  }));
}

/** Replaces the calls that are worth it by the bodies of their callees, and judges the calls in those again. */
export const inline: FunctionPass<InlineOptions> = defineFunctionPass((fn, context) => {
  const calls = findCalls(fn);
  if (calls.length === 0) return;
  const { threshold } = context.options;
  const options = context.level === 3 ? { threshold, "common-threshold": threshold } : context.options;
  const { controlFlowVersion, valueIdLimit } = fn;
  const candidates = firstCandidates(fn, calls);
  for (let c = 0; c < candidates.length; c++) {
    const candidate = candidates[c];
    const { call, callee, site } = candidate;
    const reason = limitReached(candidate, valueIdLimit + MAX_GROWTH) ?? refusal(call, callee, site, options, context);
    if (reason !== undefined) {
      context.remarkMissed(call, `@${callee.name} is not inlined: ${reason}`);
      if (site.frequency === "cold") markCold(call);
      continue;
    }
    const made = replaceByBody(call, context);
    for (let i = 0; i < made.length; i++) {
      const next = definedCallee(made[i]);
      if (next !== undefined) candidates.push({ call: made[i], callee: next, origin: candidate, site });
    }
  }
  if (fn.controlFlowVersion !== controlFlowVersion) removeUnreachableBlocks(fn);
});

/** Inlines the functions that are hardly larger than a call of them, such as accessors and wrappers. */
export const inlineTiny: FunctionPass = defineFunctionPass((fn, context) => {
  const calls = findCalls(fn);
  for (let i = 0; i < calls.length; i++) {
    const callee = calls[i].calledFunction!;
    if (isTiny(callee) && prohibition(calls[i], callee, context) === undefined) replaceByBody(calls[i], context);
  }
});
