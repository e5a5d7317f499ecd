// The functions whose every call is in sight, so that they and their callers can agree on anything.
import { type Block, type Call, type Instruction, type IrFunction, isTailConvention } from "@ordo/core";

const isMustTail = (instruction: Instruction | null): boolean =>
  instruction?.kind === "call" && instruction.tail === "musttail";

/** All the calls of a local function, or `undefined` if its address is taken or something there must not change. */
export function allCallsOf(fn: IrFunction): Call[] | undefined {
  if (!fn.hasLocalLinkage || fn.isDeclaration || fn.isUsedInConstant || fn.functionType.isVariadic) return undefined;
  if (fn.hasAttribute("optnone") || fn.hasAttribute("naked")) return undefined;
  // A call whose result is returned must stay a jump, so no result may be dropped or replaced.
  if (isTailConvention(fn.callingConvention)) return undefined;
  const calls: Call[] = [];
  for (let use = fn.firstUse; use !== null; use = use.next) {
    const call = use.user;
    if (!call.isCall() || use.index !== call.operandCount - 1 || call.calledFunction !== fn) return undefined;
    if (isMustTail(call) || call.function.hasAttribute("optnone")) return undefined;
    calls.push(call);
  }
  for (let block: Block | null = fn.entry; block !== null; block = block.next)
    if (block.successors.length === 0 && isMustTail(block.terminator.previous)) return undefined;
  return calls;
}
