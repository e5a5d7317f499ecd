// Replacing a call by the body of its callee. Whether that pays is for the caller to decide.
import {
  type AllocaInstruction,
  type Block,
  Builder,
  type Call,
  constants,
  defineAnalysis,
  type Instruction,
  type IrFunction,
  MemoryEffect,
  types,
  type Value,
} from "@ordo/core";
import { isLifetimeMarker } from "../cfg/dead-code.ts";
import { addPhi, moveTail } from "../cfg/split.ts";
import { isPromotable } from "../ssa/promote.ts";
import { BodyCopy } from "./body.ts";
import { OuterHandler } from "./unwinding.ts";

function obstacleIn(instruction: Instruction): string | undefined {
  if (instruction.kind === "indirectbr") return "it has a computed goto";
  if (!instruction.isCall()) return undefined;
  if (instruction.kind === "call" && instruction.tail === "musttail") return "it makes a musttail call";
  if (instruction.intrinsic === "va_start") return "it reads variable arguments";
  if (instruction.intrinsic === "localescape") return "its frame escapes";
  return instruction.hasAttribute("returns_twice") ? "it calls a function that returns twice" : undefined;
}

const bodyObstacle = defineAnalysis({
  name: "inlining-obstacle",
  dependsOn: "instructions",
  compute(fn: IrFunction): string | undefined {
    for (const block of fn.blocks) {
      if (block.isAddressTaken) return "the address of one of its blocks is taken";
      for (let instruction = block.first; instruction !== null; instruction = instruction.next) {
        const obstacle = obstacleIn(instruction);
        if (obstacle !== undefined) return obstacle;
      }
    }
    return undefined;
  },
});

/** Why inlining a call would be wrong or impossible, said of the callee; `undefined` if it can be inlined. */
export function inliningObstacle(call: Call): string | undefined {
  const callee = call.calledFunction;
  const caller = call.function;
  if (callee === undefined || callee.isDeclaration) return "its body is not known";
  if (callee.isInterposable) return "the linker may replace it";
  if (callee === caller) return "it is the caller itself";
  if (callee.hasAttribute("naked")) return "it is naked";
  if (callee.hasAttribute("strictfp") !== caller.hasAttribute("strictfp")) return "only one of the two is strictfp";
  if (callee.garbageCollector !== caller.garbageCollector) return "it has another garbage collector";
  if (callee.personality && caller.personality && callee.personality !== caller.personality)
    return "it has another personality";
  if (call.bundles.length > 0) return "the call has operand bundles";
  return callee.analysis(bodyObstacle);
}

/** The arguments as the body sees them: one that is passed by value is copied, unless nothing can tell. */
function passArguments(call: Call, callee: IrFunction, copies: AllocaInstruction[]): Value[] {
  const layout = callee.module.dataLayout;
  return callee.arguments.map(({ index }) => {
    const argument = call.operand(index);
    const type = call.attributes.parameter(index).type("byval") ?? callee.attributes.parameter(index).type("byval");
    if (type === undefined) return argument;
    const align = Math.max(call.argumentAttributes(index).number("align"), layout.preferredAlignOf(type));
    const isAligned = argument.kind === "alloca" && argument.align >= align;
    if (
      isAligned &&
      (call.memoryEffects & MemoryEffect.Write) === 0 &&
      callee.attributes.parameter(index).has("readonly")
    )
      return argument;
    const slot = new Builder(call.function.entry.first!).alloca(type, 1, align);
    const size = constants.int(layout.indexType, layout.sizeOf(type));
    new Builder(call).intrinsic("memcpy", [slot, argument, size, constants.false], types.void, [
      slot.type,
      argument.type,
      size.type,
    ]);
    copies.push(slot);
    return slot;
  });
}

/** Whether fewer instructions stand before `call` in its block than after it. Takes time in the lesser number. */
function isNearerStart(call: Instruction): boolean {
  let [back, forth] = [call.previous, call.next];
  while (back !== null && forth !== null) [back, forth] = [back.previous, forth.next];
  return forth !== null;
}

/**
 * Parts the block of a call into one without a terminator, and one that starts with the call. Only the shorter half
 * moves, so that inlining all the calls of a long block takes linear time.
 */
function openGapBefore(call: Call): Block {
  const { block } = call;
  if (block.isAddressTaken || block.predecessors.length > 2 || !isNearerStart(call)) {
    moveTail(call, block.function.addBlock("", block.next));
    return block;
  }
  const head = block.function.addBlock(block.name, block);
  while (block.first !== call) block.first!.moveToEnd(head);
  for (const predecessor of block.predecessors.slice()) predecessor.terminator.replaceSuccessor(block, head);
  block.name = "";
  return head;
}

/** Bounds the life of the callee's stack memory by the inlined code, so that a loop or a later call can reuse it. */
function releaseStack(body: BodyCopy, start: Instruction, exits: readonly Instruction[]): void {
  if (body.hasDynamicSlots) {
    const top = new Builder(start).intrinsic("stacksave", [], types.ptr, [types.ptr]);
    for (const exit of exits) new Builder(exit).intrinsic("stackrestore", [top], types.void);
  }
  if (start.function.hasAttribute("optnone")) return;
  for (const slot of body.slots) {
    if (isPromotable(slot) || slot.users.some(isLifetimeMarker)) continue;

    new Builder(start).intrinsic("lifetime.start", [slot], types.void);
    for (const exit of exits) new Builder(exit).intrinsic("lifetime.end", [slot], types.void);
  }
}

/** The first instruction of the inlined code, which follows `previous` in `block`, and the slots that were hoisted. */
function startOfBody(previous: Instruction | null, block: Block, body: BodyCopy): Instruction {
  let start = previous?.next ?? block.first!;
  while (start.kind === "alloca" && body.slots.includes(start)) start = start.next!;
  return start;
}

function isStraightLine(call: Call, callee: IrFunction): boolean {
  return call.kind === "call" && callee.entry.terminator.kind === "ret";
}

function inlineBlocks(call: Call, body: BodyCopy, handler: OuterHandler | undefined, head: Block): void {
  const { block: tail } = call;
  const { last } = head;
  body.copyBlocks(head, tail);
  releaseStack(body, startOfBody(last, head, body), handler ? [...body.returns, ...body.resumes] : body.returns);
  handler?.forward(body.resumes);
  let result: Value | undefined = body.returns[0]?.value;
  if (call.hasUses && body.returns.length > 1) {
    const merged = addPhi(tail, call.type, call.name);
    for (const exit of body.returns) merged.addIncoming(exit.value!, exit.block);
    result = merged;
  }
  if (call.hasUses) call.replaceAllUsesWith(result ?? constants.poison(call.type));
  for (const exit of body.returns) {
    const { block, location } = exit;
    exit.erase();
    new Builder(block).br(tail).location = location;
  }
  call.erase();
  if (call.kind === "invoke") new Builder(tail).br(call.normalTarget).location = call.location;
}

function inheritAttributes(caller: IrFunction, callee: IrFunction): void {
  caller.personality ??= callee.personality;
  let own = caller.attributes.function;
  if (!callee.hasAttribute("mustprogress") && !callee.hasAttribute("willreturn")) own = own.without("mustprogress");
  for (const name of ["null_pointer_is_valid", "ssp", "sspstrong", "sspreq"])
    if (callee.hasAttribute(name)) own = own.with(name);
  caller.attributes = caller.attributes.withFunction(own);
}

/**
 * Inlines a call that has no {@link inliningObstacle}, and returns the calls that the copied code makes, intrinsics
 * aside. Code that the arguments rule out is not copied. It may leave blocks that are unreachable or could be merged.
 */
export function inlineCall(call: Call): Call[] {
  const callee = call.calledFunction!;
  inheritAttributes(call.function, callee);
  const copies: AllocaInstruction[] = [];
  const args = passArguments(call, callee, copies);
  // A tail call promises not to touch its caller's frame, and the callee's arguments may point into the new one.
  const keepsTailCalls = call.kind === "call" && call.tail === "tail" && copies.length === 0;
  if (isStraightLine(call, callee)) {
    const { previous, block } = call;
    const body = new BodyCopy(callee, call, args, keepsTailCalls);
    body.copyStraightLine(call);
    releaseStack(body, startOfBody(previous, block, body), [call]);
    if (call.hasUses) call.replaceAllUsesWith(body.copyOf(callee.entry.terminator.operand(0)));
    call.erase();
    return body.calls;
  }
  const head = openGapBefore(call);
  const handler = call.kind === "invoke" ? new OuterHandler(call) : undefined;
  const body = new BodyCopy(callee, call, args, keepsTailCalls, handler);
  inlineBlocks(call, body, handler, head);
  return body.calls;
}
