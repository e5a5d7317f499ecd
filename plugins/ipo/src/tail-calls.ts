// Calls that end their function. One of the function itself becomes a jump to its start, also when its result is then
// combined by an associative operation, which an accumulator takes over. Any other is marked `tail`.
import { isSafeToSpeculate } from "@ordo/analysis";
import {
  type BinaryInstruction,
  type Block,
  Builder,
  type CallInstruction,
  constants,
  defineFunctionPass,
  type FunctionPass,
  type Instruction,
  type IrFunction,
  isTailConvention,
  type Value,
} from "@ordo/core";
import { addPhi, isLifetimeMarker, removeUnreachableBlocks, splitBlock } from "@ordo/transform";
import { summarizeUses, Usage } from "./attributes/pointer-uses.ts";

const IDENTITIES: Readonly<Record<string, number>> = { add: 0, or: 0, xor: 0, mul: 1, and: -1 };
const MAX_TRAILING = 8;

interface TailCall {
  readonly call: CallInstruction;
  /** What combines the call's result with another value before it is returned. */
  readonly accumulation: BinaryInstruction | undefined;
}

/** What the function returns once a block ends: `null` for nothing, and `undefined` if it goes on. */
function returnedAfter(block: Block): Value | null | undefined {
  const { terminator } = block;
  let exit: Instruction = terminator.kind === "br" ? terminator.target.firstNonPhi : terminator;
  while (isLifetimeMarker(exit)) exit = exit.next!;
  if (exit.kind !== "ret") return undefined;
  const value = exit.value ?? null;
  return value?.kind === "phi" && value.block === exit.block && exit !== terminator ? value.incomingFor(block) : value;
}

function findTailCall(block: Block): TailCall | undefined {
  const returned = returnedAfter(block);
  let call = returned === undefined ? null : block.terminator.previous;
  for (let steps = 0; call !== null && (call.isPure || isLifetimeMarker(call)) && steps < MAX_TRAILING; steps++) {
    if (call.isPure && !isSafeToSpeculate(call)) return undefined;
    call = call.previous;
  }
  if (call?.kind !== "call" || call.tail === "notail" || call.bundles.length > 0) return undefined;
  if (returned === null ? !call.hasUses : returned === call && call.hasOneUse) return { call, accumulation: undefined };
  if (!returned?.isBinary() || !(returned.kind in IDENTITIES) || !call.hasOneUse || !returned.hasOneUse)
    return undefined;
  return call.firstUse!.user === returned ? { call, accumulation: returned } : undefined;
}

/** Whether a callee could reach the function's frame, or come back into it, so that the frame must outlast every call. */
function isFrameNeeded(fn: IrFunction): boolean {
  const isShared = (object: Value): boolean =>
    summarizeUses(object.uses, ({ user }) => (user.isCall() && user.intrinsic === "" ? Usage.Escaped : undefined)) >=
    Usage.Escaped;
  if (fn.functionType.isVariadic || fn.arguments.some((argument) => argument.attributes.has("byval"))) return true;
  for (const instruction of fn.instructions) {
    if (instruction.kind === "alloca" && (!instruction.isStatic || isShared(instruction))) return true;
    if (instruction.isCall() && (instruction.hasAttribute("returns_twice") || instruction.intrinsic === "frameaddress"))
      return true;
  }
  return false;
}

/** Splits the entry block into one that holds the stack slots, and a loop header, which it returns. */
function makeHeader(fn: IrFunction): Block {
  const { entry } = fn;
  const header = splitBlock(entry.first!, "tailrecurse");
  for (const instruction of header) if (instruction.kind === "alloca") instruction.moveBefore(entry.terminator);
  return header;
}

function eliminateRecursion(fn: IrFunction, recursions: readonly TailCall[]): void {
  const header = makeHeader(fn);
  const phis = fn.arguments.map((argument) => {
    const phi = addPhi(header, argument.type, argument.name);
    argument.replaceAllUsesWith(phi);
    phi.addIncoming(argument, fn.entry);
    return phi;
  });
  const opcode = recursions.find(({ accumulation }) => accumulation)?.accumulation?.kind;
  const total = opcode && addPhi(header, fn.functionType.result, "accumulator");
  total?.addIncoming(constants.intOrSplat(total.type, IDENTITIES[opcode!]), fn.entry);
  for (const { call, accumulation } of recursions) {
    const { block } = call;
    for (const [index, phi] of phis.entries()) phi.addIncoming(call.operand(index), block);
    total?.addIncoming(accumulation ?? total, block);
    if (accumulation !== undefined) accumulation.flags = 0;
    block.successors[0]?.removePhiEntries(block);
    block.terminator.erase();
    if (total !== undefined) call.replaceAllUsesWith(total);
    call.erase();
    new Builder(block).br(header).location = call.location;
  }
  removeUnreachableBlocks(fn);
  for (const { terminator } of fn.blocks) {
    if (opcode && total && terminator.kind === "ret")
      terminator.setOperand(0, new Builder(terminator).binary(opcode, total, terminator.operand(0)));
  }
  // What `noalias` promised held within each call, and not across all of them.
  for (const { index, attributes } of fn.arguments)
    fn.attributes = fn.attributes.withParameter(index, attributes.without("noalias"));
}

/** Turns tail recursion into loops, and marks other calls in tail position. */
export const tailcallelim: FunctionPass = defineFunctionPass((fn, context) => {
  const found: TailCall[] = [];
  for (let block: Block | null = fn.entry; block !== null; block = block.next) {
    const tail = findTailCall(block);
    if (tail !== undefined && tail.call.intrinsic === "" && tail.call.tail !== "musttail") found.push(tail);
  }
  if (found.length === 0 || fn.attributes.function.string("disable-tail-calls") === "true" || isFrameNeeded(fn)) return;
  const recursive = found.filter(({ call }) => call.calledFunction === fn);
  // An accumulator would come between each other call and its `ret`.
  const promisesJumps = isTailConvention(fn.callingConvention) && found.length > recursive.length;
  const opcode = promisesJumps ? undefined : recursive.find(({ accumulation }) => accumulation)?.accumulation?.kind;
  const recursions = recursive.filter(({ accumulation }) => accumulation === undefined || accumulation.kind === opcode);
  if (recursions.length > 0) {
    eliminateRecursion(fn, recursions);
    context.count("recursions", recursions.length);
  }
  for (const { call, accumulation } of found) if (call.isAttached && accumulation === undefined) call.tail = "tail";
});
