// Allocations that never escape. One that nothing reads goes, with its writes. A small one becomes a stack slot, which
// `sroa` can then split. Allocators are known by their `allockind`, so any language's will do.
import { allocatorKinds, blockOperationOf, cycles } from "@ordo/analysis";
import {
  Builder,
  type Call,
  constants,
  defineFunctionPass,
  type FunctionPass,
  type Instruction,
  MemoryEffect,
  types,
  type Use,
  type Value,
} from "@ordo/core";
import { eraseIfDead, invokeToCall, removeUnreachableBlocks } from "@ordo/transform";

/** How many bytes one allocation, and all of a function's, may add to its frame. */
const MAX_SLOT_SIZE = 256;
const MAX_FRAME_GROWTH = 1024;
/** What `malloc` promises. */
const DEFAULT_ALIGN = 16;
const MAX_ALIGN = 64;

/** Everything that uses one allocation. */
class Uses {
  /** The allocation and the pointers computed from it. */
  readonly pointers = new Set<Instruction>();
  /** The allocation and what it is reallocated as. */
  readonly starts = new Set<Value>();
  readonly writes: Instruction[] = [];
  readonly frees: Call[] = [];
  readonly nullTests: Instruction[] = [];
  /** The calls that are handed a pointer and do not keep it. */
  readonly calls: Call[] = [];
  /** Whether anything else depends on its contents or its address. */
  isRead = false;
  isChosen = false;
  /** Whether it is accessed only at constant offsets, so that a slot would not stay in memory. */
  isSplittable = true;
}

const isMustTail = (call: Call): boolean => call.kind === "call" && call.tail === "musttail";
const familyOf = (call: Call): string | undefined =>
  call.attributes.function.string("alloc-family") ?? call.calledFunction?.attributes.function.string("alloc-family");

function addCall(uses: Uses, call: Call, { index, value }: Use, allocation: Call): boolean {
  if (index >= call.argumentCount || isMustTail(call)) return false;
  const attributes = call.argumentAttributes(index);
  const kinds = allocatorKinds(call);
  if (kinds.includes("free") || kinds.includes("realloc")) {
    if (kinds.includes("free")) uses.frees.push(call);
    else for (const set of [uses.starts, uses.pointers]) set.add(call);
    return uses.starts.has(value) && attributes.has("allocptr") && familyOf(call) === familyOf(allocation);
  }
  uses.calls.push(call);
  if (blockOperationOf(call) !== undefined) {
    uses.isSplittable &&= call.operand(2).isConstant();
    if (index === 0) uses.writes.push(call);
    else uses.isRead = true;
    return call.operand(3) === constants.false;
  }
  uses.isRead = true;
  uses.isSplittable = false;
  const mayFree = (call.memoryEffects & MemoryEffect.WriteInaccessible) !== 0 && !call.hasAttribute("nofree");
  return attributes.isNotCaptured && !attributes.has("returned") && !(mayFree && !attributes.has("readonly"));
}

function addUse(uses: Uses, use: Use, allocation: Call): boolean {
  const { user, index } = use;
  switch (user.kind) {
    case "phi":
    case "select":
      uses.isChosen = true;
      uses.isRead = true;
      uses.pointers.add(user);
      return true;
    case "getelementptr":
      uses.isSplittable &&= user.operands.slice(1).every((operand) => operand.isConstant());
      uses.pointers.add(user);
      return true;
    case "load":
      uses.isRead = true;
      return user.isSimple;
    case "store":
      uses.writes.push(user);
      return user.isSimple && index === 1;
    case "icmp": {
      const isEquality = user.predicate === "eq" || user.predicate === "ne";
      if (isEquality && uses.starts.has(use.value) && user.operand(1 - index).kind === "null")
        uses.nullTests.push(user);
      else uses.isRead = true;
      return true;
    }
    default:
      return user.isCall() && addCall(uses, user, use, allocation);
  }
}

function usesOf(allocation: Call): Uses | undefined {
  const uses = new Uses();
  uses.starts.add(allocation);
  for (const pointer of uses.pointers.add(allocation))
    for (let use = pointer.firstUse; use !== null; use = use.next) if (!addUse(uses, use, allocation)) return undefined;
  return uses;
}

const constantOf = (value: Value): number => (value.kind === "int" && value.small >= 0 ? value.small : Number.NaN);

/** The size and alignment that an allocation asks for; `NaN` where they are not constant. */
function extentOf(allocation: Call): { readonly size: number; readonly align: number } {
  const { attributes, calledFunction } = allocation;
  const indices = attributes.function.get("allocsize") ?? calledFunction?.attributes.function.get("allocsize");
  const factors =
    indices === undefined
      ? [Number.NaN]
      : `${indices}`.split(",").map((index) => constantOf(allocation.operand(Number(index))));
  const asked = allocation.arguments.find((_, index) => allocation.argumentAttributes(index).has("allocalign"));
  const align = Math.max(
    asked === undefined ? DEFAULT_ALIGN : constantOf(asked),
    allocation.resultAttributes.number("align"),
  );
  return { size: factors.reduce((a, b) => a * b), align: Number.isInteger(Math.log2(align)) ? align : Number.NaN };
}

function eraseCall(call: Call, replacement?: Value): void {
  const plain = call.kind === "invoke" ? invokeToCall(call) : call;
  if (replacement !== undefined) plain.replaceAllUsesWith(replacement);
  plain.erase();
}

function moveToStack(allocation: Call, { frees, calls }: Uses, size: number, align: number): Value {
  const { entry, module } = allocation.function;
  const slot = new Builder(entry.first!).alloca(types.array(types.i8, size), 1, align);
  slot.name = allocation.name;
  const builder = new Builder(allocation);
  builder.intrinsic("lifetime.start", [slot]);
  if (allocatorKinds(allocation).includes("zeroed"))
    builder.intrinsic("memset", [
      slot,
      constants.int(types.i8, 0),
      constants.int(module.dataLayout.indexType, size),
      constants.false,
    ]);
  for (const free of frees) new Builder(free).intrinsic("lifetime.end", [slot]);
  // A tail call promises not to touch its caller's stack.
  for (const call of calls) if (call.kind === "call" && call.tail === "tail") call.tail = "";
  return slot;
}

/** The pass. */
export const elideAllocations: FunctionPass = defineFunctionPass((fn, context) => {
  const allocations: Call[] = [];
  let mayRecurse = false;
  for (const block of fn.blocks) {
    for (let call = block.first; call !== null; call = call.next) {
      if (!call.isCall() || call.intrinsic !== "") continue;
      const kinds = allocatorKinds(call);
      if (kinds.includes("alloc") && call.type === types.ptr) allocations.push(call);
      mayRecurse ||= kinds.length === 0;
    }
  }
  if (allocations.length === 0 || fn.hasAttribute("null_pointer_is_valid")) return;
  const forest = fn.analysis(cycles);
  const { controlFlowVersion } = fn;
  let room = MAX_FRAME_GROWTH;
  for (const allocation of allocations) {
    const uses = isMustTail(allocation) ? undefined : usesOf(allocation);
    const { size, align } = extentOf(allocation);
    // An alignment that is no power of two makes the allocation fail.
    if (uses === undefined || Number.isNaN(align)) continue;
    if (uses.isRead) {
      if (uses.starts.size > 1) continue;
      // In a cycle, a phi may hold the object of an earlier trip.
      const isAlone = !uses.isChosen || forest.depthOf(allocation.block) === 0;
      if (!(isAlone && size > 0 && size <= Math.min(room, MAX_SLOT_SIZE) && align <= MAX_ALIGN)) continue;
      // A deep recursion with larger frames could overflow the stack.
      if (mayRecurse && (uses.isChosen || !uses.isSplittable)) continue;
      room -= size;
    }
    for (const test of uses.nullTests)
      test.replaceWith(constants.bool(test.kind === "icmp" && test.predicate === "ne"));
    const slot = uses.isRead ? moveToStack(allocation, uses, size, align) : undefined;
    for (const free of uses.frees) eraseCall(free);
    for (const write of slot === undefined ? uses.writes : []) write.erase();
    for (const start of uses.starts) eraseCall(start as Call, slot ?? constants.poison(types.ptr));
    for (const pointer of [...uses.pointers].reverse())
      if (slot === undefined && pointer.kind === "getelementptr") eraseIfDead(pointer);
    context.count(slot === undefined ? "removed" : "moved-to-stack");
  }
  if (fn.controlFlowVersion !== controlFlowVersion) removeUnreachableBlocks(fn);
});
