// What inlining must know of a callee whatever the call is, found once for all its calls.
import { type Analysis, type Block, type Call, defineAnalysis, type IrFunction, inliningConflict } from "@ordo/core";

function obstacleIn(call: Call): string | undefined {
  if (call.kind === "call" && call.tail === "musttail") return "it makes a musttail call";
  const { intrinsic } = call;
  if (intrinsic === "va_start") return "it reads variable arguments";
  if (intrinsic === "localescape") return "its frame escapes";
  return call.hasAttribute("returns_twice") || intrinsic === "eh.sjlj.setjmp"
    ? "it calls a function that returns twice"
    : undefined;
}

/** A function, as a callee. */
export class CalleeSummary {
  /** Why it can be inlined nowhere. */
  obstacle: string | undefined = undefined;
  /** The block that returns, if exactly one does. */
  readonly onlyExit: Block | undefined;
  hasThrowingCall = false;
  /** Whether it has a call that must stay the only one of its kind. */
  hasUniqueCall = false;

  constructor(fn: IrFunction) {
    const exits: Block[] = [];
    for (let block: Block | null = fn.entry; block !== null; block = block.next) {
      if (block.isAddressTaken) this.obstacle ??= "the address of one of its blocks is taken";
      for (let instruction = block.first; instruction !== null; instruction = instruction.next) {
        const { kind } = instruction;
        if (instruction.isCall()) {
          this.obstacle ??= obstacleIn(instruction);
          this.hasThrowingCall ||= instruction.mayThrow;
          this.hasUniqueCall ||= instruction.hasAttribute("noduplicate");
        } else if (kind === "ret") exits.push(block);
        else if (kind === "indirectbr") this.obstacle ??= "it has a computed goto";
      }
    }
    this.onlyExit = exits.length === 1 ? exits[0] : undefined;
  }
}

/** The summary of a defined function. */
export const calleeSummary: Analysis<CalleeSummary> = defineAnalysis({
  name: "callee-summary",
  dependsOn: "instructions",
  compute: (fn) => new CalleeSummary(fn),
});

/** Whether a call is the only mention of a function that no other module can name. */
export function isLastCall(callee: IrFunction): boolean {
  return callee.hasLocalLinkage && callee.hasOneUse && !callee.isUsedInConstant;
}

/** Why inlining a call would be wrong or impossible, said of the callee; `undefined` if it can be inlined. */
export function inliningObstacle(call: Call): string | undefined {
  const callee = call.calledFunction;
  const caller = call.function;
  if (callee === undefined || callee.isDeclaration) return "its body is not known";
  if (callee.isInterposable) return "the linker may replace it";
  if (callee === caller) return "it is the caller itself";
  const isForced = call.hasAttribute("alwaysinline");
  const conflict = inliningConflict(caller.attributes.function, callee.attributes.function, isForced);
  if (conflict !== undefined) return conflict;
  if (callee.garbageCollector !== undefined && callee.garbageCollector !== caller.garbageCollector)
    return "it has another garbage collector";
  if (callee.personality && caller.personality && callee.personality !== caller.personality)
    return "it has another personality";
  if (call.bundles.length > 0) return "the call has operand bundles";
  const { obstacle, hasUniqueCall } = callee.analysis(calleeSummary);
  return hasUniqueCall && !isLastCall(callee) && !isForced ? "it makes a noduplicate call" : obstacle;
}
