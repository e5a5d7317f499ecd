// Reductions: a phi that gathers values by one associative and commutative operation, and whose partial results the
// loop looks at for nothing else. Each lane can then gather its own share, and the lanes be combined at the end.
//
// A search, `found = test ? mark : found`, is one too if the mark is a constant, or a counter that rises. Each lane then
// begins with a blank that is less than any mark, and the greatest of the lanes is the last mark that was taken.
//
// A sum of floats that may not be reordered has its terms computed in lanes, and then added one by one.
import type { Loop, ScalarEvolution } from "@ordo/analysis";
import {
  type Builder,
  constants,
  Flag,
  floatFromNumber,
  type Instruction,
  type PhiInstruction,
  type SelectInstruction,
  types,
  type Value,
} from "@ordo/core";
import { applyOperation, broadcast, operationOf, plainOperation } from "../lanes.ts";

/** A reduction of one loop. */
export interface Reduction {
  readonly phi: PhiInstruction;
  /** The operation that combines the lanes. */
  readonly operation: string;
  /** The phi and the partial results. */
  readonly members: ReadonlySet<Value>;
  /** For a search, what a lane holds until it takes a mark. */
  readonly blank?: Value;
  /** For a sum of floats that must keep its order, the instruction that adds each term. */
  readonly inOrder?: Instruction;
}

/** For each operation its neutral element, or `undefined` if repeating an operand changes nothing. */
const NEUTRAL_ELEMENTS: ReadonlyMap<string, number | undefined> = new Map([
  ["add", 0],
  ["xor", 0],
  ["mul", 1],
  ["fadd", -0],
  ["fmul", 1],
  ...["and", "or", "smin", "smax", "umin", "umax"].map((name) => [name, undefined] as const),
]);

/** Operations that gather as another does, provided that the partial result is the given operand. */
const ONE_SIDED: ReadonlyMap<string, readonly [operation: string, operand: number]> = new Map([
  ["sub", ["add", 0]],
  ["fsub", ["fadd", 0]],
  ["fmuladd", ["fadd", 2]],
]);

/** Marks a member that only chooses between partial results. */
const CHOICE = "";

function gatheringOf(member: Instruction, members: ReadonlySet<Value>): string | undefined {
  const partials = member.operands.flatMap((operand, i) => (members.has(operand) ? [i] : []));
  if (member.kind === "phi") return partials.length === member.operandCount ? CHOICE : undefined;
  if (member.kind === "select") return partials.length === 2 && partials[0] === 1 ? CHOICE : undefined;
  if (partials.length !== 1) return undefined;
  if (member.type.kind === "float" && !member.hasFlags(Flag.AllowReassociation)) return undefined;
  const { name } = operationOf(member);
  if (NEUTRAL_ELEMENTS.has(name)) return name;
  const [operation, operand] = ONE_SIDED.get(name) ?? [];
  return partials[0] === operand ? operation : undefined;
}

function findSearch(
  phi: PhiInstruction,
  choice: SelectInstruction,
  loop: Loop,
  evolution: ScalarEvolution,
): Reduction | undefined {
  const { type } = phi;
  if (type.kind !== "int" || type.bits < 8 || choice.condition === phi) return undefined;
  const mark = evolution.of(choice.ifTrue === phi ? choice.ifFalse : choice.ifTrue);
  const rises = mark.loop === loop && mark.step.small > 0 && evolution.neverWraps(mark, true);
  if (!rises && mark.kind !== "constant") return undefined;
  const least = -(1n << BigInt(type.bits - 1));
  if (evolution.range(rises ? mark.start : mark, loop.header).signedMinimum === least) return undefined;
  return { phi, operation: "smax", members: new Set([phi, choice]), blank: constants.int(type, least) };
}

/** The reduction that a phi of the loop's header begins, if it is one. */
export function findReduction(
  phi: PhiInstruction,
  loop: Loop,
  skipped: ReadonlySet<Instruction>,
  evolution: ScalarEvolution,
): Reduction | undefined {
  const members = new Set<Instruction>([phi]);
  for (const member of members) {
    for (let use = member.firstUse; use !== null; use = use.next) {
      const { user } = use;
      if (user === phi || skipped.has(user) || !loop.contains(user.block)) continue;
      if (user.type !== phi.type || (user.kind === "phi" && user.block === loop.header)) return undefined;
      members.add(user);
    }
  }
  const result = phi.incomingFor(loop.latch!);
  if (!result.isInstruction() || !members.has(result)) return undefined;
  if (members.size === 2 && result.kind === "select") return findSearch(phi, result, loop, evolution);
  const [adds, place] = ONE_SIDED.get(operationOf(result).name) ?? [result.kind, result.operands.indexOf(phi)];
  const isPlainSum =
    members.size === 2 &&
    adds === "fadd" &&
    result.operands.lastIndexOf(phi) === place &&
    result.operands.indexOf(phi) === place;
  if (isPlainSum && !result.hasFlags(Flag.AllowReassociation))
    return { phi, operation: adds, members, inOrder: result };
  const operations = new Set([...members].slice(1).map((member) => gatheringOf(member, members)));
  operations.delete(CHOICE);
  const [operation] = operations;
  return operations.size === 1 && operation !== undefined ? { phi, operation, members } : undefined;
}

/** What the lanes hold before the first iteration. */
export function initialLanes(builder: Builder, { operation, blank }: Reduction, start: Value, lanes: number): Value {
  const { type } = start;
  const neutral = NEUTRAL_ELEMENTS.get(operation);
  if (neutral === undefined) return broadcast(builder, blank ?? start, lanes);
  const element =
    type.kind === "float"
      ? constants.floatFromBits(type, floatFromNumber(type.format, neutral))
      : constants.int(type, neutral);
  return constants.splat(types.vector(type, lanes), element);
}

/** The reduction's value, from that of its lanes. */
export function combineLanes(
  builder: Builder,
  { operation, blank, inOrder }: Reduction,
  start: Value,
  partials: Value,
): Value {
  if (inOrder !== undefined) return partials;
  const { type } = start;
  const isFloat = type.kind === "float";
  const args = isFloat ? [start, partials] : [partials];
  const total = builder.intrinsic(`vector.reduce.${operation}`, args, type, [partials.type]);
  if (blank !== undefined) return builder.select(builder.icmp("eq", total, blank), start, total);
  if (isFloat) total.flags = Flag.AllowReassociation;
  if (isFloat || NEUTRAL_ELEMENTS.get(operation) === undefined) return total;
  return applyOperation(builder, plainOperation(operation), [total, start], type);
}
