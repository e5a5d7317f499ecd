// Turns a `select` back into a branch where the machine does better by guessing than by waiting for the condition:
//
// - it has no conditional move for the type, and would branch anyway;
// - the weights say that one side nearly always wins, or one side is slow to compute;
// - the choice leads to the next jump of an interpreter, or to the next node of a tree in an array, such as a heap.
//   Waiting would put each turn's loads after the last turn's, where guessing overlaps them.
//
// What only one side needs then moves to that side.
import { type Block, Builder, type Instruction, type IrFunction, type SelectInstruction, type Value } from "@ordo/core";
import { addPhi, branchWeights, setBranchWeights, splitBlock } from "@ordo/transform";
import type { Legality } from "../description/legality.ts";

const PREDICTABLE_RATIO = 100;
const LONGEST_SEARCH = 48;
const LONGEST_GAP = 16;
const DEEPEST_SOURCE = 16;

const isOwnedBy = (value: Value, block: Block): value is Instruction =>
  value.isInstruction() && value.block === block && value.kind !== "phi" && value.hasOneUse;

const isSlow = (value: Value): boolean =>
  value.kind === "fdiv" || value.kind === "frem" || (value.kind === "call" && value.intrinsic === "sqrt");

const Passed = { Load: 1, Doubling: 2 } as const;

function doubles(instruction: Instruction): boolean {
  if (instruction.kind === "add") return instruction.lhs === instruction.rhs;
  return (instruction.kind === "shl" || instruction.kind === "mul") && instruction.rhs.isConstant();
}

/** What the loads that decide computed jumps take their addresses from, to a depth of a few steps. */
function sourcesOfJumps(fn: IrFunction): Set<Value> {
  const sources = new Set<Value>();
  const unloaded = new Set<Value>();
  let layer: [Value, boolean][] = [];
  for (let block: Block | null = fn.entry; block !== null; block = block.next)
    if (block.terminator.kind === "indirectbr") layer.push([block.terminator.operand(0), false]);
  for (let depth = 0; depth < DEEPEST_SOURCE && layer.length > 0; depth++) {
    layer = layer.flatMap(([value, isAddress]) => {
      const seen = isAddress ? sources : unloaded;
      if (!value.isInstruction() || seen.has(value)) return [];
      seen.add(value);
      if (value.kind !== "load" && value.kind !== "phi" && !value.isPure) return [];
      const inputs = value.kind === "select" ? [value.ifTrue, value.ifFalse] : value.operands;
      return inputs.map((input): [Value, boolean] => [input, isAddress || value.kind === "load"]);
    });
  }
  return sources;
}

/** Whether the choice gives the address of a load that decides the same choice a level deeper. */
function steersLoads(select: SelectInstruction): boolean {
  const pending: [Instruction, number][] = [[select, 0]];
  const seen = new Map<Instruction, number>();
  for (let i = 0; i < pending.length && i < LONGEST_SEARCH; i++) {
    const [value, passed] = pending[i];
    for (let use = value.firstUse, count = 0; use !== null && count < LONGEST_SEARCH; use = use.next, count++) {
      const { user } = use;
      const isLoaded = (passed & Passed.Load) !== 0;
      if (user === select.condition && passed === (Passed.Load | Passed.Doubling)) return true;
      if (user.kind !== "load" && user.kind !== "phi" && !user.isPure) continue;
      const now =
        passed |
        (user.kind === "load"
          ? Passed.Load
          : !isLoaded && doubles(user) && user.type === select.type
            ? Passed.Doubling
            : 0);
      if ((seen.get(user) ?? -1) >= now) continue;
      seen.set(user, now);
      pending.push([user, now]);
    }
  }
  return false;
}

function prefersBranch(select: SelectInstruction, machine: Legality, steerJumps: ReadonlySet<Value>): boolean {
  const { condition, type, block } = select;
  if (type.kind !== "int" && type.kind !== "pointer" && type.kind !== "float") return false;
  if (type.bits === 1 || condition.isConstant() || select.getMetadata("unpredictable") !== undefined) return false;
  if (machine.branchesToChoose?.(type, condition.kind === "fcmp" ? condition.lhs.type : undefined)) return true;
  if (block.function.hasAttribute("optsize")) return false;
  const weights = select.attachments.length > 0 ? branchWeights(select) : undefined;
  if (weights !== undefined && Math.max(...weights) > PREDICTABLE_RATIO * Math.min(...weights)) return true;
  if ([select.ifTrue, select.ifFalse].some((value) => isSlow(value) && isOwnedBy(value, block))) return true;
  return type.kind !== "float" && (steerJumps.has(select) || steersLoads(select));
}

/** The selects on one condition that can share a branch just before the last, which comes first. */
function groupEndingAt(last: SelectInstruction): SelectInstruction[] {
  const group = [last];
  const usedBetween = new Set<Value>(last.operands);
  for (let at = last.previous, gap = 0; at !== null && gap < LONGEST_GAP; at = at.previous, gap++) {
    if (at.kind === "select" && at.condition === last.condition && !usedBetween.has(at)) {
      group.push(at);
      gap = 0;
    }
    if (at.kind !== "phi") for (const operand of at.operands) usedBetween.add(operand);
  }
  return group;
}

function sinkInto(side: Block, value: Value, from: Block): void {
  const pending = [value];
  for (let next = pending.pop(), moved = 0; next !== undefined && moved < LONGEST_GAP; next = pending.pop()) {
    if (!isOwnedBy(next, from) || !(next.isPure || isSlow(next))) continue;
    next.moveBefore(side.first!);
    pending.push(...next.operands);
    moved++;
  }
}

/** Returns the two sides. */
function branchInstead(last: SelectInstruction): Block[] {
  const { block: head, condition, location } = last;
  const group = groupEndingAt(last);
  const join = splitBlock(last);
  const sides = [0, 1].map(() => head.function.addBlock("", join));
  head.terminator.erase();
  const builder = new Builder(head);
  builder.location = location;
  setBranchWeights(builder.condBr(condition, sides[0], sides[1]), branchWeights(last));
  for (const side of sides) builder.moveTo(side).br(join);
  for (const select of group) {
    const values = [select.ifTrue, select.ifFalse];
    const phi = addPhi(join, select.type);
    for (const index of [0, 1]) phi.addIncoming(values[index], sides[index]);
    select.replaceWith(phi);
    for (const index of [0, 1]) sinkInto(sides[index], values[index], head);
  }
  return sides;
}

/** Rewrites the selects of a function that are better as branches. */
export function branchForSelects(fn: IrFunction, machine: Legality): void {
  const pending = [...fn.blocks];
  const steerJumps = sourcesOfJumps(fn);
  for (let block = pending.pop(); block !== undefined; block = pending.pop()) {
    // Going backwards, splitting a block never moves the same instruction twice.
    for (let at = block.last; at !== null; at = at.previous) {
      if (at.kind !== "select" || !prefersBranch(at, machine, steerJumps)) continue;
      pending.push(...branchInstead(at));
      at = block.terminator;
    }
  }
}
