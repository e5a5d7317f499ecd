/**
 * Carries that are spelled by widening: words are extended and summed, and the carry is read from the high part. The
 * exact sum is `low + 2^n * high`, where `low` comes out of a row of `n`-bit links and `high` is their carries less
 * their borrows. Each user of the wide sum is restated in terms of those two, and the wide sum goes.
 */
import { compareIntegers, type Dag, type DagFacts, type DagNode, evaluateInteger, type Type, types } from "@ordo/core";
import { MOST_USERS } from "../users.ts";
import { hasLinks, isFlag, lowBitOf } from "./flags.ts";
import type { Sum, Terms } from "./sum.ts";

const NARROWEST_LIMB = 32;

/** What comes from another block, or whole from memory, is never known to be narrow. */
const mayBeNarrow = (node: DagNode): boolean =>
  node.kind !== "register" && (node.kind !== "load" || node.memory.type !== node.type);

/** Whether every user of `node` reads a part of it that a constant picks out. */
export function isReadInParts(node: DagNode): boolean {
  if (node.type.bits <= NARROWEST_LIMB || node.useCount > MOST_USERS) return false;
  if (!mayBeNarrow(node.operand0) || !mayBeNarrow(node.operand1)) return false;
  for (let use = node.firstUse; use !== null; use = use.next) {
    const { kind } = use.user;
    if (kind === "trunc") continue;
    if (kind !== "lshr" && kind !== "ashr" && kind !== "and" && kind !== "icmp") return false;
    if (use.user.operand1.kind !== "int") return false;
  }
  return true;
}

/** The narrowest limb that holds every word of the sum. */
function limbWidth({ added, subtracted }: Sum, facts: DagFacts): number {
  let width = NARROWEST_LIMB;
  for (const word of [...added.words, ...subtracted.words]) {
    while (width < word.type.bits - facts.knownBits(word).leadingZeros) width *= 2;
  }
  return width;
}

function readsLowPart(user: DagNode, limb: number): boolean {
  return user.kind === "trunc"
    ? user.type.bits <= limb
    : user.kind === "and" && user.operand1.value >> BigInt(limb) === 0n;
}

/** What a user gives when the wide sum has this high part, or `undefined` if that depends on the low part too. */
function valueGivenHighPart(user: DagNode, limb: number, high: bigint): bigint | undefined {
  const { kind } = user;
  if (kind === "trunc") return undefined;
  const { bits } = user.operand0.type;
  const { value } = user.operand1;
  const least = BigInt.asUintN(bits, high << BigInt(limb));
  const greatest = least + (1n << BigInt(limb)) - 1n;
  if (kind === "and") return BigInt.asUintN(limb, value) === 0n ? least & value : undefined;
  if (kind === "lshr" || kind === "ashr") {
    return value >= limb && value < bits ? (evaluateInteger(kind, bits, least, value) as bigint) : undefined;
  }
  const result = compareIntegers(user.predicate, bits, least, value);
  const isEquality = user.predicate === "eq" || user.predicate === "ne";
  const varies = isEquality
    ? least <= value && value <= greatest
    : result !== compareIntegers(user.predicate, bits, greatest, value);
  return varies ? undefined : BigInt(result);
}

/** The sum, split. */
interface Parts {
  readonly limb: number;
  /** The high part when no link carries or borrows. */
  readonly base: bigint;
  readonly links: readonly DagNode[];
}

function restateHighPart(dag: Dag, user: DagNode, { limb, base, links }: Parts): DagNode {
  const { type } = user;
  if (links.length === 1) {
    const step = links[0].kind === "addcarry" ? 1n : -1n;
    const set = valueGivenHighPart(user, limb, base + step)!;
    const clear = valueGivenHighPart(user, limb, base)!;
    const flag = dag.carryOf(links[0]);
    return set === 1n && clear === 0n
      ? dag.cast("zext", flag, type)
      : dag.select(flag, dag.int(type, set), dag.int(type, clear));
  }
  const flags = links.map((link) => dag.cast(link.kind === "addcarry" ? "zext" : "sext", dag.carryOf(link), type));
  const high = flags.reduce((sum, flag) => dag.binary("add", sum, flag), dag.int(type, base));
  return user.kind === "lshr" && (base !== 0n || links.at(-1)!.kind === "subborrow")
    ? dag.binary("and", high, (1n << BigInt(type.bits - limb)) - 1n)
    : high;
}

function canRestate(user: DagNode, sum: Sum, limb: number, base: bigint): boolean {
  if (readsLowPart(user, limb)) return true;
  if (sum.length > 1) {
    // The high part must hold the count of the flags, with its sign.
    const hasRoom = user.operand0.type.bits - limb >= 8 && base >= -8n && base <= 8n;
    return (user.kind === "lshr" || user.kind === "ashr") && user.operand1.small === limb && hasRoom;
  }
  const step = sum.subtracted.words.length + sum.subtracted.bits.length > 0 ? -1n : 1n;
  return (
    valueGivenHighPart(user, limb, base) !== undefined && valueGivenHighPart(user, limb, base + step) !== undefined
  );
}

function restateLowPart(dag: Dag, user: DagNode, low: DagNode, limbType: Type): DagNode {
  return dag.resize(
    user.kind === "trunc" ? low : dag.binary("and", low, dag.int(limbType, user.operand1.value)),
    user.type,
    "zext",
  );
}

/** A bit that has no word to enter with would need a link, and make one more flag. Several are counted as one word. */
function countSurplusBits(dag: Dag, facts: DagFacts, { words, bits }: Terms, type: Type): void {
  if (bits.length < 2 || bits.length < words.length) return;
  const counted = bits.splice(0).sort((a, b) => a.order - b.order);
  words.push(
    counted.map((bit) => dag.cast("zext", lowBitOf(dag, facts, bit), type)).reduce((a, b) => dag.binary("add", a, b)),
  );
}

/** Narrows `root`, which {@link isReadInParts}, if its words allow. `sum` is spoiled either way. */
export function narrowWidenedSum(dag: Dag, facts: DagFacts, root: DagNode, sum: Sum): boolean {
  const limb = limbWidth(sum, facts);
  const limbType = types.int(limb);
  if (limb >= root.type.bits || !hasLinks(dag, limbType)) return false;
  sum.findBitsAmongWords();
  const constant = BigInt.asIntN(root.type.bits, sum.constant);
  const isSubtracted = constant < 0n && -constant >> BigInt(limb) === 0n;
  const word = BigInt.asUintN(limb, isSubtracted ? -constant : constant);
  const base = isSubtracted ? 0n : constant >> BigInt(limb);
  if (word !== 0n) (isSubtracted ? sum.subtracted : sum.added).words.push(dag.int(limbType, word));
  // Where the wide type is a register, it counts several carries more cheaply than flags can.
  if (sum.length === 0 || (sum.length > 1 && dag.legality.isLegalType(root.type))) return false;

  const users: DagNode[] = [];
  for (let use = root.firstUse; use !== null; use = use.next) users.push(use.user);
  const continuesChain = sum.added.bits.some(isFlag) || sum.subtracted.bits.some(isFlag);
  if (!continuesChain && users.every((user) => readsLowPart(user, limb))) return false;
  if (!users.every((user) => canRestate(user, sum, limb, base))) return false;

  countSurplusBits(dag, facts, sum.added, limbType);
  const { value, steps } = sum.build(dag, limbType, true);
  const parts = { limb, base, links: steps };
  const restated = users.map((user) =>
    readsLowPart(user, limb) ? restateLowPart(dag, user, value, limbType) : restateHighPart(dag, user, parts),
  );
  users.forEach((user, i) => {
    if (!user.isDead && !restated[i].isDead) dag.replaceValue(user, restated[i]);
  });
  return true;
}
