/**
 * Joins values into webs, so that the moves between them vanish. The moves are those into block parameters and those
 * from a tied use to its def; the most frequent go first. Joining is always safe to overdo, as splitting undoes it.
 */
import { IntList } from "../int-list.ts";
import { DEF, LATE, TIED_USE } from "../problem.ts";
import type { LiveFunction } from "./live-function.ts";
import { firstEndingAfter, type LiveValue, type Segment, Web } from "./live-value.ts";

/** A join that would shift more segments than this, for each one that it adds, is left to hints. */
const MOST_SHIFTED = 2048;

interface Candidate {
  readonly first: LiveValue;
  readonly second: LiveValue;
  readonly frequency: number;
}

const carriedStorage = new IntList();
const passedStorage = new IntList();

/** Commutes instructions where that saves a move, and forms webs. */
export function coalesce(fn: LiveFunction): void {
  const candidates: Candidate[] = [];
  const passedTo = passedStorage.filled(fn.problem.valueClass.length, -1);
  collectParameters(fn, candidates, passedTo);
  collectTies(fn, candidates, passedTo);
  candidates.sort((a, b) => b.frequency - a.frequency);
  for (const { first, second } of candidates) join(first, second);
}

function collectParameters(fn: LiveFunction, candidates: Candidate[], passedTo: Int32Array): void {
  const { flow } = fn;
  for (const parameter of fn.values) {
    if (parameter.parameter < 0 || parameter.segments.length === 0) continue;
    const block = flow.blockAt(parameter.definedAt);
    for (let index = flow.firstIncoming[block]; index < flow.firstIncoming[block + 1]; index++) {
      const edge = flow.incoming[index];
      const argument = fn.argument(edge, parameter.parameter);
      const frequency = flow.edgeFrequency[edge] * (flow.isCritical(edge) ? 2 : 1);
      candidates.push({ first: argument, second: parameter, frequency });
    }
  }
  // A loop's result goes to its exit too, but the move that is worth saving is the one round the loop.
  candidates.sort((a, b) => b.frequency - a.frequency);
  for (let i = candidates.length - 1; i >= 0; i--) passedTo[candidates[i].first.id] = candidates[i].second.id;
}

function collectTies(fn: LiveFunction, candidates: Candidate[], passedTo: Int32Array): void {
  const { operandFlags, operandTie, commutable, valueClass } = fn.problem;
  const { operands } = fn;
  // The parameter that each value is an update of, through a chain of ties.
  const carried = carriedStorage.filled(valueClass.length, -1);
  for (const value of fn.values) if (value.parameter >= 0) carried[value.id] = value.id;
  const alternatives = new Map<number, number>();
  for (let pair = 0; pair < commutable.length; pair += 2)
    alternatives.set(commutable.data[pair], commutable.data[pair + 1]);
  if (alternatives.size > 0 && candidates.length > 0) spreadGoals(fn, alternatives, passedTo);

  for (let use = 0; use < operands.length; use++) {
    if ((operandFlags.data[use] & TIED_USE) === 0) continue;
    const def = operands[operandTie.data[use]];
    if (def.fixedRegister >= 0) continue;
    const other = alternatives.get(use) ?? -1;
    if (other >= 0 && (operandFlags.data[other] & (LATE | TIED_USE)) === 0 && fn.fixedRegister(other) < 0) {
      const goal = passedTo[def.id];
      if (fitness(operands[other], def, carried, goal) > fitness(operands[use], def, carried, goal))
        commute(fn, use, other);
    }
    carried[def.id] = carried[operands[use].id];
    candidates.push({ first: operands[use], second: def, frequency: fn.flow.frequencyAt(def.definedAt) });
  }
  for (let use = 0; use < operands.length; use++) {
    if ((operandFlags.data[use] & TIED_USE) !== 0) endAtTie(fn, use);
  }
}

/** Extends `passedTo` back along chains of ties, to each value that could be overwritten on the way to a parameter. */
function spreadGoals(fn: LiveFunction, alternatives: ReadonlyMap<number, number>, passedTo: Int32Array): void {
  const { operandFlags, operandTie } = fn.problem;
  const { operands } = fn;
  for (let use = operands.length - 1; use >= 0; use--) {
    if ((operandFlags.data[use] & TIED_USE) === 0) continue;
    const def = operands[operandTie.data[use]];
    if (passedTo[def.id] < 0) continue;
    inheritGoal(operands[use], def, passedTo);
    inheritGoal(operands[alternatives.get(use) ?? use], def, passedTo);
  }
}

function inheritGoal(source: LiveValue, def: LiveValue, passedTo: Int32Array): void {
  if (passedTo[source.id] < 0 && source.segmentAt(def.definedAt + 1) === null) passedTo[source.id] = passedTo[def.id];
}

/** How well `source` suits being overwritten by `def`: best if it dies, and is the same loop variable. */
function fitness(source: LiveValue, def: LiveValue, carried: Int32Array, goal: number): number {
  if (source.segmentAt(def.definedAt + 1) !== null) return 0;
  if (source.isFreeToSpill) return 1;
  // Overwriting another loop variable would stretch its web over the place where its own next value is computed.
  if (carried[source.id] < 0) return 3;
  return carried[source.id] === goal ? 4 : 2;
}

function commute(fn: LiveFunction, use: number, other: number): void {
  const value = fn.operands[use];
  fn.operands[use] = fn.operands[other];
  fn.operands[other] = value;
  fn.commuted.push(use, other);
}

/** Whether `operand`, an early use of the value of a tied use, reads it from the tied register, as in `add x, x`. */
export function followsTie(fn: LiveFunction, operand: number, tiedUse: number): boolean {
  return (
    fn.operands[operand] === fn.operands[tiedUse] &&
    (fn.problem.operandFlags.data[operand] & (DEF | LATE | TIED_USE)) === 0 &&
    fn.fixedRegister(operand) < 0
  );
}

/** A tied use reads the def's register, which is filled in the gap, so a value that dies there ends at the gap. */
function endAtTie(fn: LiveFunction, use: number): void {
  const def = fn.operands[fn.problem.operandTie.data[use]];
  if (def.fixedRegister >= 0) return;
  const segment = fn.operands[use].segmentAt(def.definedAt);
  if (segment !== null && segment.to === def.definedAt + 1) segment.to = def.definedAt;
}

function join(first: LiveValue, second: LiveValue): void {
  if (first.isFreeToSpill || first === second || (first.web !== null && first.web === second.web)) return;
  const firstSegments = first.web?.segments ?? first.segments;
  const secondSegments = second.web?.segments ?? second.segments;
  const firstIsLarger = firstSegments.length >= secondSegments.length;
  const large = firstIsLarger ? firstSegments : secondSegments;
  const small = firstIsLarger ? secondSegments : firstSegments;
  if (large.length - firstEndingAfter(large, small[0].from) > MOST_SHIFTED * small.length) return;
  if (overlap(large, small)) return;
  const keeper = firstIsLarger ? first : second;
  keeper.web ??= new Web(large.slice());
  mergeInto(keeper.web.segments, small);
  for (const segment of small) segment.value.web = keeper.web;
}

function overlap(large: readonly Segment[], small: readonly Segment[]): boolean {
  for (const segment of small) {
    const index = firstEndingAfter(large, segment.from);
    if (index < large.length && large[index].from < segment.to) return true;
  }
  return false;
}

/** Merges from the back, so that adding to the end of a long chain costs only what is added. */
function mergeInto(target: Segment[], added: readonly Segment[]): void {
  let old = target.length - 1;
  for (const segment of added) target.push(segment);
  for (let next = added.length - 1, free = target.length - 1; next >= 0; free--) {
    target[free] = old >= 0 && target[old].from > added[next].from ? target[old--] : added[next--];
  }
}
