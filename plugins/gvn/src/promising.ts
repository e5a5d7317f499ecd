// The phis of a head that `guess=promising` guesses at. A guess pays if a phi keeps its first value or runs in step
// with another, and a look at what its edges bring rules out both for most.
import type { PhiInstruction, Value } from "@ordo/core";
import type { Reachability } from "./reachability.ts";

/** How many of a phi's neighbours in its block are compared with it. */
const MAX_DISTANCE = 16;

/** What a phi's first edge into its cycle brings, and its first back edge. */
interface Recurrence {
  readonly phi: PhiInstruction;
  readonly first: Value;
  readonly next: Value;
}

const isChoice = ({ kind }: Value): boolean => kind === "phi" || kind === "select";
const isTest = ({ kind }: Value): boolean =>
  kind === "icmp" || kind === "fcmp" || kind === "condbr" || kind === "switch" || kind === "select";

function mayKeepItsValue({ phi, first, next }: Recurrence): boolean {
  if (next.kind === "load" || next.isCall() || next.kind === "getelementptr") return false;
  if (next.kind === "add" && next.rhs.isConstant()) return false;
  // A constant may decide the branch that would change it, or absorb what it is combined with.
  if (first.isConstant() && (next.kind === "mul" || next.kind === "and" || phi.users.some(isTest))) return true;
  return next.kind === "phi" && next.operands.every((input) => input === first || isChoice(input));
}

function mayRunInStep(a: Recurrence, b: Recurrence): boolean {
  if (a.phi.type !== b.phi.type || a.next.kind !== b.next.kind) return false;
  // Two phis of an outer cycle may turn out to be equal.
  if (a.first !== b.first && (a.first.kind !== b.first.kind || !a.first.isInstruction() || a.first.kind === "load"))
    return false;
  return !a.next.isInstruction() || !b.next.isInstruction() || haveLikeOperands(a.next.operands, b.next.operands);
}

/** Whether the two have the same constants, and instructions of the same kinds, in any order. */
function haveLikeOperands(ours: readonly Value[], theirs: readonly Value[]): boolean {
  const isLike = (a: Value, b: Value): boolean => a === b || (a.isInstruction() && a.kind === b.kind);
  return ours.length === theirs.length && ours.every((a, i) => isLike(a, theirs[i]) || isLike(a, theirs.at(-1 - i)!));
}

/** Those of a head's phis that may keep their value or equal another. */
export function promisingPhis(phis: readonly PhiInstruction[], reachability: Reachability): PhiInstruction[] {
  const recurrences = phis.map((phi) => {
    const brought = (isBack: boolean): Value =>
      phi.operand(phi.incomingBlocks.findIndex((from) => reachability.isBackEdge(from, phi.block) === isBack));
    return { phi, first: brought(false), next: brought(true) };
  });
  return phis.filter((_, i) => {
    const own = recurrences[i];
    const neighbours = recurrences.slice(Math.max(0, i - MAX_DISTANCE), i + MAX_DISTANCE + 1);
    return mayKeepItsValue(own) || neighbours.some((other) => other !== own && mayRunInStep(own, other));
  });
}
