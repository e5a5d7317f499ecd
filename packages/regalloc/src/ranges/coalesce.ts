/**
 * Joins values into webs, so that the moves between them vanish. The moves are those into block parameters and those
 * from a tied use to its def; the most frequent go first. Joining is always safe to overdo, as splitting undoes it.
 *
 * Each such move is a use of its source, with the target as its `partner`.
 */
import { DEF, LATE, type Problem } from "../problem.ts";
import {
  COPY,
  firstEndingAfter,
  type Segment,
  SPILLED,
  segmentAt,
  type Tie,
  type Use,
  type Value,
  type Web,
} from "../value.ts";

/** A join that would shift more segments than this, for each one that it adds, is left to hints. */
const MOST_SHIFTED = 2048;
const NEARBY_OPERANDS = 8;

/** Commutes instructions where that saves a move, and forms webs. */
export function coalesce(problem: Problem): void {
  const { ties } = problem;
  const moves = collectArguments(problem);
  if (moves.length > 0) spreadGoals(ties);
  for (let index = 0; index < ties.length; index++) {
    const tie = ties[index];
    const { def, use } = tie;
    if (def.register >= 0) continue;
    if (tie.other !== null) considerCommuting(tie, problem.operands);
    def.value.carries = use.value.carries;
    use.kind = COPY;
    use.partner = def.value;
    use.weight = def.block.frequency;
    moves.push(use);
  }
  for (let index = 0; index < ties.length; index++) endAtGap(ties[index], problem.operands);
  if (moves.length > 1) moves.sort((a, b) => b.weight - a.weight);
  for (let index = 0; index < moves.length; index++) join(moves[index].value, moves[index].partner!);
}

function collectArguments({ edges }: Problem): Use[] {
  const moves: Use[] = [];
  for (let index = 0; index < edges.length; index++) {
    const edge = edges[index];
    const passed = edge.arguments;
    if (passed === null) continue;
    const parameters = edge.target.parameters!;
    const weight = edge.isCritical ? 2 * edge.frequency : edge.frequency;
    for (let position = 0; position < passed.length; position++) {
      const parameter = parameters[position];
      if (parameter.segments === null) continue;
      const argument = passed[position];
      const { value } = argument;
      argument.kind = COPY;
      argument.partner = parameter.carries = parameter;
      argument.weight = weight;
      // A loop's result goes to its exit too, but the move that is worth saving is the one round the loop.
      if (value.goal === null || weight > value.goal.weight) value.goal = argument;
      if (value.home === SPILLED) moves.push(argument);
    }
  }
  return moves;
}

/** Extends `goal` back along chains of ties, to each value that could be overwritten on the way to a parameter. */
function spreadGoals(ties: readonly Tie[]): void {
  for (let index = ties.length - 1; index >= 0; index--) {
    const { def, use, other } = ties[index];
    if (def.value.goal === null) continue;
    inheritGoal(use.value, def.value);
    if (other !== null) inheritGoal(other.value, def.value);
  }
}

function inheritGoal(source: Value, def: Value): void {
  if (source.goal === null && segmentAt(source, def.definedAt + 1) === null) source.goal = def.goal;
}

/** The register in which one of the next few operands wants the value that `def` defines, as a return does, or -1. */
function wantedSoon({ index, value }: Use, operands: readonly Use[]): number {
  const end = Math.min(operands.length, index + NEARBY_OPERANDS);
  for (let next = index + 1; next < end; next++)
    if (operands[next].value === value && operands[next].register >= 0) return operands[next].register;
  return -1;
}

function considerCommuting(tie: Tie, operands: readonly Use[]): void {
  const { def, use } = tie;
  const other = tie.other!;
  if ((other.flags & LATE) !== 0 || other.register >= 0) return;
  const { value } = use;
  const wanted = value.fixedRegister >= 0 || other.value.fixedRegister >= 0 ? wantedSoon(def, operands) : -1;
  if (fitness(other.value, def.value, wanted) <= fitness(value, def.value, wanted)) return;
  use.value = other.value;
  other.value = value;
  tie.isCommuted = true;
}

/** How well `source` suits being overwritten by `def`: best if it dies, and is the same loop variable or arrives in `wanted`. */
function fitness(source: Value, def: Value, wanted: number): number {
  if (segmentAt(source, def.definedAt + 1) !== null) return 0;
  if (source.home !== SPILLED) return 1;
  // Overwriting another loop variable would stretch its web over the place where its own next value is computed.
  if (source.carries === null)
    return wanted < 0 || source.fixedRegister < 0 ? 3 : source.fixedRegister === wanted ? 3.5 : 2.5;
  // After a branch within the loop, the way back to the variable leads through the parameter of a join.
  const parameter = def.goal?.partner;
  return source.carries === parameter || source.carries === parameter?.goal?.partner ? 4 : 2;
}

/**
 * A tied use reads the def's register, which is filled in the gap, so a value that dies there ends at the gap. Other
 * early uses of the value read that register too, as in `add x, x`, and so become uses of the def.
 */
function endAtGap({ def, use }: Tie, operands: readonly Use[]): void {
  if (def.register >= 0) return;
  const { value, early } = use;
  const segment = segmentAt(value, early);
  if (segment !== null && segment.to === early + 1) segment.to = early;
  use.position = early - 1;
  let index = use.index;
  while (index > 0 && operands[index - 1].early === early) index--;
  for (; index < operands.length && operands[index].early === early; index++) {
    const other = operands[index];
    if (other.value !== value || other.kind === COPY) continue;
    if ((other.flags & (DEF | LATE)) === 0 && other.register < 0) other.value = def.value;
  }
}

function join(first: Value, second: Value): void {
  const firstWeb = first.web;
  const secondWeb = second.web;
  if (first.home !== SPILLED || first === second || (firstWeb !== null && firstWeb === secondWeb)) return;
  const firstSegments = firstWeb === null ? first.segments! : firstWeb.segments;
  const secondSegments = secondWeb === null ? second.segments! : secondWeb.segments;
  const firstIsLarger = firstSegments.length >= secondSegments.length;
  const large = firstIsLarger ? firstSegments : secondSegments;
  const small = firstIsLarger ? secondSegments : firstSegments;
  if (large[large.length - 1].to > small[0].from && !canInterleave(large, small)) return;
  const keeper = firstIsLarger ? first : second;
  keeper.web ??= { segments: large.slice(), register: -1 };
  mergeInto(keeper.web, small);
}

function canInterleave(large: readonly Segment[], small: readonly Segment[]): boolean {
  for (let next = 0; next < small.length; next++) {
    const index = firstEndingAfter(large, small[next].from);
    if (index === large.length) break;
    if (large[index].from < small[next].to || large.length - index > MOST_SHIFTED * small.length) return false;
  }
  return true;
}

/** Merges from the back, so that adding to the end of a long chain costs only what is added. */
function mergeInto(web: Web, added: readonly Segment[]): void {
  const { segments } = web;
  let old = segments.length - 1;
  if (added.length === 1 && segments[old].from > added[0].from) {
    added[0].value.web = web;
    segments.splice(firstEndingAfter(segments, added[0].from), 0, added[0]);
    return;
  }
  for (let index = 0; index < added.length; index++) {
    added[index].value.web = web;
    segments.push(added[index]);
  }
  if (segments[old].from < added[0].from) return;
  for (let next = added.length - 1, free = segments.length - 1; next >= 0; free--) {
    segments[free] = old >= 0 && segments[old].from > added[next].from ? segments[old--] : added[next--];
  }
}
