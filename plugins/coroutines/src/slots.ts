// Moves into the frame the stack slots that may hold something across a suspension. Any other stays on the stack of
// whichever function runs, and must: it may be used when the frame is already freed, or in another thread's hands.
import {
  type AllocaInstruction,
  type Block,
  Builder,
  dominators,
  Flag,
  type Instruction,
  type IntConstant,
} from "@ordo/core";
import { isLifetimeMarker } from "@ordo/transform";
import type { Frame } from "./frame.ts";
import { isOutsideFrame, type Shape } from "./shape.ts";

/** A lifetime that spans more blocks is taken to span a suspension too. */
const MAX_LIFETIME_BLOCKS = 256;

function reachable(starts: Iterable<Block>, successorsOf: (block: Block) => readonly Block[]): Set<Block> {
  const blocks = new Set(starts);
  for (const block of blocks) for (const next of successorsOf(block)) blocks.add(next);
  return blocks;
}

/** Where a block can lead once the coroutine has been resumed. */
function successorsWhenResumed({ terminator }: Block): readonly Block[] {
  const test = terminator.kind === "condbr" ? terminator.condition : undefined;
  return test?.kind === "call" && test.intrinsic === "coro.is_in_ramp"
    ? [terminator.successors[1]]
    : terminator.successors;
}

/** What uses a slot, or an address that is computed from it. */
function usersOf(slot: AllocaInstruction): Set<Instruction> {
  const users = new Set(slot.users);
  for (const user of users) {
    if (user.kind === "getelementptr" || user.kind === "phi" || user.kind === "select")
      for (const next of user.users) users.add(next);
  }
  return users;
}

function mayKeepAddress(user: Instruction): boolean {
  if (user.kind === "store") return user.value.type.kind === "pointer";
  return user.kind !== "load" && user.kind !== "getelementptr";
}

const isMarker = (user: Instruction, name: string): boolean => user.kind === "call" && user.intrinsic === name;

function livesAcross(slot: AllocaInstruction, starts: readonly Instruction[], suspending: ReadonlySet<Block>): boolean {
  const lastEnds = new Map<Block, Instruction>();
  for (const end of slot.users) {
    if (isMarker(end, "lifetime.end") && (lastEnds.get(end.block)?.comesBefore(end) ?? true))
      lastEnds.set(end.block, end);
  }
  const open = starts.filter((start) => !lastEnds.has(start.block) || lastEnds.get(start.block)!.comesBefore(start));
  const entered = new Set(open.flatMap(({ block }) => block.successors));
  for (const block of entered) {
    if (suspending.has(block) || entered.size > MAX_LIFETIME_BLOCKS) return true;
    if (!lastEnds.has(block)) for (const next of block.successors) entered.add(next);
  }
  return false;
}

/** A slot may be written before there is a frame, so its contents move there, and its addresses are computed again. */
function relocate(
  slot: AllocaInstruction,
  offset: number,
  size: number,
  { begin }: Shape,
  isAfterBegin: (user: Instruction) => boolean,
): void {
  for (const marker of slot.users) if (isLifetimeMarker(marker)) marker.erase();
  const builder = new Builder(begin.next!);
  const home = builder.offset(begin, offset, Flag.InBounds) as Instruction;
  home.name = slot.name;
  const addresses = new Map<Instruction, Instruction>([[slot, home]]);
  for (const [old, address] of addresses) {
    for (const user of new Set(old.users)) {
      const replace = <T>(operand: T): T | Instruction => (operand === old ? address : operand);
      if (isAfterBegin(user)) for (const [i, operand] of user.operands.entries()) user.setOperand(i, replace(operand));
      else if (user.kind === "getelementptr") addresses.set(user, builder.insert(user.clone(replace)));
    }
  }
  if (slot.hasUses) builder.memcpy(home, slot, size);
  else slot.erase();
}

/** Gives the promise, and each slot that needs one, a place in the frame. */
export function moveSlotsToFrame(shape: Shape, frame: Frame): void {
  const { function: fn, begin } = shape;
  const suspending = new Set(shape.suspensions.map(({ block }) => block));
  const ending = new Set(shape.ends.map(({ block }) => block));
  const resumed = reachable(suspending, (block) => successorsWhenResumed(block).filter((next) => !ending.has(next)));
  const returning = reachable(ending, (block) => block.successors);
  const needsFrame = (slot: AllocaInstruction): boolean => {
    const users = [...usersOf(slot)].filter((user) => !isLifetimeMarker(user));
    const isUsedWhenResumed = users.some(({ block }) => resumed.has(block));
    if (isOutsideFrame(slot) || (!isUsedWhenResumed && users.some(({ block }) => returning.has(block)))) return false;
    const starts = slot.users.filter((user) => isMarker(user, "lifetime.start"));
    return (
      (isUsedWhenResumed || users.some(mayKeepAddress)) &&
      (starts.length === 0 || livesAcross(slot, starts, suspending))
    );
  };
  const slots = [...fn.entry].filter((slot): slot is AllocaInstruction => slot.kind === "alloca" && slot.isStatic);
  const tree = fn.analysis(dominators);
  const early = new Set<Instruction>();
  for (let before = begin.previous; before !== null; before = before.previous) early.add(before);
  const isAfterBegin = (user: Instruction): boolean => !early.has(user) && tree.dominates(begin.block, user.block);
  for (const slot of slots.filter((each) => each === shape.promise || needsFrame(each))) {
    const size = frame.layout.sizeOf(slot.allocatedType) * (slot.count as IntConstant).small;
    relocate(
      slot,
      slot === shape.promise ? frame.promiseOffset : frame.reserve(size, slot.align),
      size,
      shape,
      isAfterBegin,
    );
  }
}
