/** From the locations of segments to the result: the locations of operands, and the edits. */
import { type Allocation, type Edit, isRegister, NOWHERE } from "../allocation.ts";
import { instructionAt } from "../flow.ts";
import type { LiveFunction } from "../ranges/live-function.ts";
import { SCATTERED, type Segment, SPILLED, type Value, WRITE } from "../value.ts";
import { type Move, Moves } from "./moves.ts";
import { MoveSequencer } from "./parallel-move.ts";
import { assignSlots } from "./slots.ts";

/** Builds the allocation of a function whose registers are assigned. */
export function rewrite(fn: LiveFunction): Allocation {
  const { operands, homeSizes } = fn.problem;
  const locations = fn.workspace.locations(operands.length);
  if (fn.spilled.length > 0) assignSlots(fn);
  const scattered = locateValues(fn, locations);
  locateCopies(fn, locations);
  const { inGaps, onEdges } = new Moves(fn, locations, scattered);
  const edits: Edit[] = [];
  const edgeEdits: Edit[] = [];
  if (inGaps.length + onEdges.length > 0) {
    const sequencer = new MoveSequencer(fn);
    sequenceGaps(fn, inGaps, sequencer, edits);
    sequenceEdges(fn, onEdges, sequencer, edgeEdits);
  }
  return {
    locations,
    edits,
    edgeEdits,
    slotSizes: fn.slotSizes,
    homeCount: homeSizes.length,
    usedRegisters: fn.files.map((file) => file.written),
    statistics: fn.statistics,
    firstLocationOf(parameter) {
      const { segments, definedAt } = fn.problem.values[parameter];
      return segments?.[0]?.from === definedAt ? segments[0].location : NOWHERE;
    },
  };
}

/** Gives every segment its final location, and passes that on to its operands. Returns the scattered values. */
function locateValues({ problem, files }: LiveFunction, locations: Int32Array): Value[] {
  const { definitions } = problem;
  const scattered: Value[] = [];
  for (let next = 0; next < definitions.length; next++) {
    const value = definitions[next];
    if (value.segments === null) continue;
    if (value.home !== SPILLED) value.spillLocation = value.home;
    if (value.isCut) value.segments = withRests(value.segments);
    const { segments } = value;
    let common = SPILLED;
    for (let index = 0; index < segments.length; index++) {
      const segment = segments[index];
      if (segment.location === SPILLED) segment.location = value.spillLocation;
      const { location } = segment;
      if (isRegister(location)) files[value.registerClass].written |= 1 << location;
      common = index === 0 || common === location ? location : SCATTERED;
      locateOperands(segment, locations);
    }
    value.location = common;
    if (common === SCATTERED) scattered.push(value);
  }
  return scattered;
}

function withRests(segments: readonly Segment[]): Segment[] {
  const all: Segment[] = [];
  for (let index = 0; index < segments.length; index++) {
    for (let part: Segment | null = segments[index]; part !== null; part = part.rest) all.push(part);
  }
  return all;
}

function locateOperands({ firstUse, to, location }: Segment, locations: Int32Array): void {
  for (let use = firstUse; use !== null && use.position < to; use = use.next) {
    if (use.kind <= WRITE) locations[use.index] = location;
  }
}

/** Locates the operands that are in a copy of their value: those that are reloaded, fixed or tied. */
function locateCopies({ problem, files, reloads, fixedOperands }: LiveFunction, locations: Int32Array): void {
  const { ties } = problem;
  for (let index = 0; index < reloads.length; index++) locateOperands(reloads[index], locations);
  for (let next = 0; next < fixedOperands.length; next++) {
    const { index, register, value } = fixedOperands[next];
    locations[index] = register;
    files[value.registerClass].written |= 1 << register;
  }
  for (let index = 0; index < ties.length; index++) {
    const { def, use, other, isCommuted } = ties[index];
    // Each operand of a commuted pair gets the location of the value that the client put there.
    if (isCommuted) locations[use.index] = locations[other!.index];
    locations[(isCommuted ? other! : use).index] = locations[def.index];
  }
}

/** The end of the run of moves from `first` on that have one place and one class. */
function endOfGroup(moves: readonly Move[], first: number): number {
  const { at, value } = moves[first];
  let end = first + 1;
  while (end < moves.length && moves[end].at === at && moves[end].value.registerClass === value.registerClass) end++;
  return end;
}

function sequenceGaps(fn: LiveFunction, moves: readonly Move[], sequencer: MoveSequencer, edits: Edit[]): void {
  for (let first = 0, end = 0; first < moves.length; first = end) {
    const gap = moves[first].at;
    end = endOfGroup(moves, first);
    sequencer.sequence(moves, first, end, gap, instructionAt(fn.problem.blockAt[gap >> 1], gap), edits);
  }
}

function sequenceEdges(fn: LiveFunction, moves: readonly Move[], sequencer: MoveSequencer, edits: Edit[]): void {
  for (let first = 0, end = 0; first < moves.length; first = end) {
    const edge = moves[first].at;
    end = endOfGroup(moves, first);
    sequencer.sequence(moves, first, end, fn.problem.edges[edge].target.start, edge, edits);
  }
}
