// What inlining must know of a callee whatever the call is, found once for all its calls.
import { type Analysis, type Block, type Call, defineAnalysis, type IrFunction } from "@ordo/core";

/** A caller takes these over from the code that is inlined into it. */
const INHERITED_ATTRIBUTES = ["null_pointer_is_valid", "ssp", "sspstrong", "sspreq"];

function obstacleIn(call: Call): string | undefined {
  if (call.kind === "call" && call.tail === "musttail") return "it makes a musttail call";
  const { intrinsic } = call;
  if (intrinsic === "va_start") return "it reads variable arguments";
  if (intrinsic === "localescape") return "its frame escapes";
  return call.hasAttribute("returns_twice") ? "it calls a function that returns twice" : undefined;
}

/** A function, as a callee. */
export class CalleeSummary {
  /** Why it can be inlined nowhere. */
  obstacle: string | undefined = undefined;
  /** The block that returns, if exactly one does. */
  readonly onlyExit: Block | undefined;
  hasThrowingCall = false;
  readonly inheritedAttributes: readonly string[];
  readonly makesProgress: boolean;

  constructor(fn: IrFunction) {
    const exits: Block[] = [];
    if (fn.hasAttribute("naked")) this.obstacle = "it is naked";
    for (let block: Block | null = fn.entry; block !== null; block = block.next) {
      if (block.isAddressTaken) this.obstacle ??= "the address of one of its blocks is taken";
      for (let instruction = block.first; instruction !== null; instruction = instruction.next) {
        const { kind } = instruction;
        if (kind === "call" || kind === "invoke") {
          this.obstacle ??= obstacleIn(instruction);
          this.hasThrowingCall ||= instruction.mayThrow;
        } else if (kind === "ret") exits.push(block);
        else if (kind === "indirectbr") this.obstacle ??= "it has a computed goto";
      }
    }
    this.onlyExit = exits.length === 1 ? exits[0] : undefined;
    this.inheritedAttributes = INHERITED_ATTRIBUTES.filter((name) => fn.hasAttribute(name));
    this.makesProgress = fn.hasAttribute("mustprogress") || fn.hasAttribute("willreturn");
  }
}

/** The summary of a defined function. */
export const calleeSummary: Analysis<CalleeSummary> = defineAnalysis({
  name: "callee-summary",
  dependsOn: "instructions",
  compute: (fn) => new CalleeSummary(fn),
});

/** Why inlining a call would be wrong or impossible, said of the callee; `undefined` if it can be inlined. */
export function inliningObstacle(call: Call): string | undefined {
  const callee = call.calledFunction;
  const caller = call.function;
  if (callee === undefined || callee.isDeclaration) return "its body is not known";
  if (callee.isInterposable) return "the linker may replace it";
  if (callee === caller) return "it is the caller itself";
  if (callee.hasAttribute("strictfp") !== caller.hasAttribute("strictfp")) return "only one of the two is strictfp";
  if (callee.garbageCollector !== caller.garbageCollector) return "it has another garbage collector";
  if (callee.personality && caller.personality && callee.personality !== caller.personality)
    return "it has another personality";
  if (call.bundles.length > 0) return "the call has operand bundles";
  return callee.analysis(calleeSummary).obstacle;
}
