// The loops that the vectorizer takes: innermost, left only at the latch after a count that is known on entry, and
// made of plain accesses at constant strides and of arithmetic that can run on every path.
import { type Expression, isSafeToSpeculate, type Loop, type ScalarEvolution } from "@ordo/analysis";
import { type Block, type Instruction, type PhiInstruction, type Type, types } from "@ordo/core";
import { canExpand } from "@ordo/transform";
import { isLaneIntrinsic, isLaneType } from "../lanes.ts";
import type { Assumption, Assumptions } from "./assumptions.ts";
import { findReduction, type Reduction } from "./reductions.ts";
import { type Access, isOverwritten, Streams } from "./streams.ts";

const MAX_BLOCKS = 12;
const MAX_INSTRUCTIONS = 600;
const SCOPE_DECLARATION = "experimental.noalias.scope.decl";

/** A loop of the right shape. Whether its accesses allow vectorizing is a further question. */
export interface Candidate {
  readonly loop: Loop;
  /** Its instructions, each after its operands, without the header's phis and without terminators. */
  readonly body: readonly Instruction[];
  /** The blocks that some iterations skip. */
  readonly conditionalBlocks: ReadonlySet<Block>;
  /** How often the back edge is taken, at the width of a pointer. */
  readonly backedges: Expression;
  readonly maximumTrips: number;
  /** The step of each counter. */
  readonly inductions: ReadonlyMap<PhiInstruction, Expression>;
  readonly reductions: readonly Reduction[];
  /** In the order of the body. */
  readonly accesses: readonly Access[];
  /** The stores to one place. The vector loop skips them, and leaves the last iteration to the scalar loop. */
  readonly overwritten: ReadonlySet<Instruction>;
  /** What all of this rests on. */
  readonly assumptions: readonly Assumption[];
  /** Whether its streams may reach, within the count, bytes that the scalar loop never touches. */
  readonly mayOvershoot: boolean;
  readonly assumesStrides: boolean;
  /** Whether the scopes of `noalias` metadata begin anew in each iteration. */
  readonly declaresScopes: boolean;
}

/** Hints, which the vector loop can do without. */
const isHint = (instruction: Instruction): boolean =>
  instruction.kind === "call" && (instruction.intrinsic === "assume" || instruction.intrinsic === SCOPE_DECLARATION);

function obstacleIn(instruction: Instruction, isConditional: boolean): string | undefined {
  switch (instruction.kind) {
    case "load":
    case "store":
      if (!instruction.isSimple) return "it has a volatile or atomic access";
      if (instruction.pointer.type !== types.ptr) return "it accesses another address space";
      if (!isLaneType(instruction.accessType)) return "it accesses a type that fits no lane";
      return undefined;
    case "call":
      return isHint(instruction) || isLaneIntrinsic(instruction) ? undefined : "it has a call";
    case "phi":
      return undefined;
    default:
      if (!instruction.isPure) return `it has a ${instruction.kind}`;
      return isConditional && !isSafeToSpeculate(instruction) ? "it divides only in some iterations" : undefined;
  }
}

function collectBody(loop: Loop, conditionalBlocks: ReadonlySet<Block>): Instruction[] | string {
  const body: Instruction[] = [];
  for (const block of loop.blocks) {
    const { terminator } = block;
    if (terminator.kind !== "br" && terminator.kind !== "condbr") return `it has a ${terminator.kind}`;
    const isConditional = conditionalBlocks.has(block);
    const first = block === loop.header ? block.firstNonPhi : block.first!;
    for (let instruction = first; instruction !== terminator; instruction = instruction.next!) {
      const obstacle = obstacleIn(instruction, isConditional);
      if (obstacle !== undefined) return obstacle;
      if (body.push(instruction) > MAX_INSTRUCTIONS) return "it is too large";
    }
  }
  return body;
}

/** A cycle with several entries is no loop of the forest, so it can hide in an innermost one. */
function hasInnerCycle({ blocks, latch }: Loop): boolean {
  return blocks.some((block, i) => block !== latch && block.successors.some((next) => blocks.indexOf(next) <= i));
}

/** Whether an expression can be computed before the loop, without a counter of some earlier loop. */
function isKnownOnEntry(expression: Expression, { header }: Loop): boolean {
  return canExpand(expression) && !expression.some(({ loop }) => loop !== undefined && !loop.contains(header));
}

function findInductions(
  loop: Loop,
  assumptions: Assumptions,
  evolution: ScalarEvolution,
): Map<PhiInstruction, Expression> {
  const inductions = new Map<PhiInstruction, Expression>();
  for (const phi of loop.header.phis) {
    const expression = evolution.of(phi).value === phi ? undefined : assumptions.expressionOf(phi);
    if (assumptions.steadyPhis.has(phi)) inductions.set(phi, evolution.constant(phi.type, 0));
    else if (expression?.loop === loop && isKnownOnEntry(expression.step, loop)) inductions.set(phi, expression.step);
  }
  return inductions;
}

/** A wider count fits if it is bounded, or if the loop walks through memory, which is no larger than that. */
function fitsIndex(maximum: bigint, indexType: Type, always: readonly Access[]): boolean {
  return maximum >> BigInt(indexType.bits) === 0n || always.some(({ isConsecutive }) => isConsecutive);
}

/** The loop as a candidate, or why it is none. */
export function examineLoop(loop: Loop, evolution: ScalarEvolution, assumptions: Assumptions): Candidate | string {
  const { latch, header } = loop;
  if (loop.blockCount > MAX_BLOCKS) return "it is too large";
  if (latch === undefined || loop.exitingBlocks.length !== 1 || loop.exitingBlocks[0] !== latch) {
    return "it is left elsewhere than at its end";
  }
  if (!loop.isCanonical || hasInnerCycle(loop)) return "its control flow is irregular";
  const conditionalBlocks = new Set(loop.blocks.filter((block) => !evolution.tree.dominates(block, latch)));
  const body = collectBody(loop, conditionalBlocks);
  if (typeof body === "string") return body;

  for (const each of body) if (each.kind === "load" || each.kind === "store") assumptions.guessStride(each.pointer);
  const count = assumptions.backedgeCount();
  if (count === undefined || !isKnownOnEntry(count, loop)) return "its trip count is unknown";
  const accesses = new Streams(loop, evolution, assumptions).collect(body, conditionalBlocks);
  if (typeof accesses === "string") return accesses;
  const { indexType } = evolution.layout;
  const maximum = evolution.maximumBackedgeCount(loop) ?? (1n << BigInt(count.type.bits)) - 1n;
  const always = accesses.filter(({ instruction }) => !conditionalBlocks.has(instruction.block));
  if (!fitsIndex(maximum, indexType, assumptions.earlyLoads.size > 0 ? [] : always))
    return "its trip count is wider than a pointer";
  if (!accesses.every(({ stream }) => isKnownOnEntry(stream.start, loop))) return "an address is unknown on entry";

  const inductions = findInductions(loop, assumptions, evolution);
  const backedges = evolution.resize(count, indexType, false, header);
  const mayOvershoot = assumptions.earlyLoads.size > 0 || accesses.some(({ masking }) => masking === "masked");
  // Streams may then lie anywhere, but must not go all the way round.
  const furthest = Math.max(1, ...accesses.map(({ stream }) => Math.abs(stream.stride)));
  if (mayOvershoot) assumptions.limitBackedges(2n ** BigInt(indexType.bits - 1) / BigInt(furthest));
  const tests = assumptions.list(backedges, maximum);
  if (!tests.every(({ lhs }) => isKnownOnEntry(lhs, loop))) return "an address is unknown on entry";
  const overwritten = new Set<Instruction>(accesses.filter(isOverwritten).map(({ instruction }) => instruction));
  const reductions = [...header.phis].flatMap((phi) =>
    inductions.has(phi) ? [] : (findReduction(phi, loop, overwritten, evolution) ?? []),
  );
  return {
    loop,
    body,
    conditionalBlocks,
    backedges,
    mayOvershoot,
    assumptions: tests,
    assumesStrides: assumptions.unitStrides.length > 0,
    maximumTrips: Number(maximum) + 1,
    inductions,
    reductions,
    accesses,
    overwritten,
    declaresScopes: body.some((instruction) => instruction.isCall() && instruction.intrinsic === SCOPE_DECLARATION),
  };
}
