/** From the locations of pieces to the result: the locations of operands, and the edits. */
import { type Allocation, type Edit, isRegister } from "../allocation.ts";
import { DEF } from "../problem.ts";
import type { LiveFunction } from "../ranges/live-function.ts";
import type { Segment } from "../ranges/live-value.ts";
import { collectMoves, type Move } from "./moves.ts";
import { MoveSequencer } from "./parallel-move.ts";
import { RegisterContents } from "./register-contents.ts";
import { assignSlots } from "./slots.ts";

/** Builds the allocation of a function whose registers are assigned. */
export function rewrite(fn: LiveFunction): Allocation {
  assignSlots(fn);
  locateOperands(fn);
  const { inGaps, onEdges } = collectMoves(fn);
  const sequencer = new MoveSequencer(fn);
  const edits = sequenceGaps(fn, inGaps, sequencer);
  const edgeEdits = sequenceEdges(fn, onEdges, sequencer);
  undoCommuting(fn);
  return {
    locations: fn.locations.subarray(0, fn.operands.length),
    edits,
    edgeEdits,
    slotSizes: fn.slotSizes,
    homeCount: fn.problem.homeSize.length,
    usedRegisters: findUsedRegisters(fn, edits, edgeEdits),
    statistics: fn.statistics,
  };
}

function locateOperands(fn: LiveFunction): void {
  const { locations, followers } = fn;
  for (const value of fn.values) for (const piece of value.pieces) locateUses(piece, locations);
  for (const reload of fn.reloads) locateUses(reload, locations);
  for (let pair = 0; pair < followers.length; pair += 2) locations[followers[pair]] = locations[followers[pair + 1]];
}

function locateUses({ value, firstUse, endUse, location }: Segment, locations: Int32Array): void {
  for (let index = firstUse; index < endUse; index++) {
    const { operand } = value.uses[index];
    if (operand >= 0) locations[operand] = location;
  }
}

/** Gives each operand of a commuted pair the location of the value that the client put there. */
function undoCommuting({ commuted, locations }: LiveFunction): void {
  for (let pair = 0; pair < commuted.length; pair += 2) {
    const location = locations[commuted[pair]];
    locations[commuted[pair]] = locations[commuted[pair + 1]];
    locations[commuted[pair + 1]] = location;
  }
}

/** The end of the run of moves from `first` on that have one place and one class. */
function endOfGroup(moves: readonly Move[], first: number): number {
  const { at, value } = moves[first];
  let end = first + 1;
  while (end < moves.length && moves[end].at === at && moves[end].value.registerClass === value.registerClass) end++;
  return end;
}

function sequenceGaps(fn: LiveFunction, moves: readonly Move[], sequencer: MoveSequencer): Edit[] {
  const edits: Edit[] = [];
  const contents = new RegisterContents(fn);
  for (let index = 0; index < moves.length; ) {
    const gap = moves[index].at;
    const group: Move[] = [];
    contents.advanceTo(gap);
    for (const end = endOfGroup(moves, index); index < end; index++) {
      if (contents.improve(moves[index])) group.push(moves[index]);
    }
    if (group.length === 0) continue;
    const firstEdit = edits.length;
    sequencer.sequence(group, gap, fn.flow.instructionAt(gap), edits);
    contents.record(group, edits, firstEdit);
  }
  return edits;
}

function sequenceEdges(fn: LiveFunction, moves: readonly Move[], sequencer: MoveSequencer): Edit[] {
  const edits: Edit[] = [];
  for (let first = 0, end = 0; first < moves.length; first = end) {
    const edge = moves[first].at;
    const label = fn.flow.start[fn.problem.edgeTarget.data[edge]];
    end = endOfGroup(moves, first);
    sequencer.sequence(moves.slice(first, end), label, edge, edits);
  }
  return edits;
}

function findUsedRegisters(fn: LiveFunction, edits: readonly Edit[], edgeEdits: readonly Edit[]): number[] {
  const { operandFlags, clobbers } = fn.problem;
  const used = fn.files.map(() => 0);
  for (let operand = 0; operand < fn.operands.length; operand++) {
    if ((operandFlags.data[operand] & DEF) === 0 || !isRegister(fn.locations[operand])) continue;
    used[fn.operands[operand].registerClass] |= 1 << fn.locations[operand];
  }
  for (let index = 0; index < clobbers.length; index += 3) used[clobbers.data[index + 1]] |= clobbers.data[index + 2];
  for (const list of [edits, edgeEdits]) {
    for (const { registerClass, to } of list) if (isRegister(to)) used[registerClass] |= 1 << to;
  }
  return used;
}
