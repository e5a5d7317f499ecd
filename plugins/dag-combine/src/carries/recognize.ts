/**
 * Finds carries and borrows by what they compute, not by how they are spelled. The comparisons inside a piece of logic
 * suggest a few pairs of words. For each pair the logic is read as a truth table, and if that is the table of a carry
 * or a borrow, one link replaces it, together with every node nearby that computes the same sum.
 */
import { type Dag, type DagFacts, type DagNode, types } from "@ordo/core";
import { MOST_USERS } from "../users.ts";
import { hasLinks, isBit, isFlag, isNot, isSum, lowBitOf } from "./flags.ts";
import { Hypothesis } from "./hypothesis.ts";
import { A, areEqual, B, type Form, type Meaning, meaningOf, minus, plus, ZERO } from "./truth-tables.ts";

const MOST_PAIRS = 8;
const MOST_DEPTH = 3;

const isLogic = ({ kind }: DagNode): boolean => kind === "and" || kind === "or" || kind === "xor";

/** A carry or borrow that was recognized. */
export interface Carry {
  /** The `i1` to use instead. */
  readonly flag: DagNode;
  readonly link: DagNode;
  /** The nodes that equal the link's first result. */
  readonly sums: readonly DagNode[];
}

/** Replaces `node` with `value`, which uses the carry's flag, and the carry's sums with its link. */
export function adopt(dag: Dag, { link, sums }: Carry, node: DagNode, value: DagNode): void {
  dag.replaceValue(node, value);
  for (const sum of sums) if (!sum.isDead && !link.isDead) dag.replaceValue(sum, link);
}

/** The pairs of words that some logic might be about. */
class Candidates {
  readonly hypotheses: Hypothesis[] = [];
  private readonly dag: Dag;
  private readonly facts: DagFacts;

  constructor(dag: Dag, facts: DagFacts) {
    this.dag = dag;
    this.facts = facts;
  }

  fromLogic(node: DagNode, depth = 0): this {
    if (node.kind === "icmp" || isFlag(node)) {
      const owner = node.kind === "icmp" ? node : node.operand0;
      if (hasLinks(this.dag, owner.operand0.type)) this.fromComparison(owner.operand0, owner.operand1);
    } else if (depth < MOST_DEPTH && (isLogic(node) || node.kind === "select")) {
      for (let i = 0; i < node.operandCount; i++) this.fromLogic(node.operand(i), depth + 1);
    }
    return this;
  }

  /** From the sums among the leaves of bitwise logic on words. */
  fromWord(node: DagNode, depth = 0): this {
    const core = this.coreOf(node);
    if (core !== undefined && isSum(core)) this.add(this.coreOf(core.operand0), this.coreOf(core.operand1));
    else if (core !== node) this.add(core, undefined);
    if (isSum(node)) this.add(node.operand0, node.operand1);
    else if (depth <= MOST_DEPTH && isLogic(node))
      this.fromWord(node.operand0, depth + 1).fromWord(node.operand1, depth + 1);
    return this;
  }

  private fromComparison(left: DagNode, right: DagNode): void {
    this.fromWord(left).fromWord(right);
    this.add(this.coreOf(left), this.coreOf(right));
    this.add(left, right);
  }

  /** The word that is left once bits, ones and complements are taken away, if any is. */
  private coreOf(node: DagNode, depth = 0): DagNode | undefined {
    if (this.isSlight(node)) return undefined;
    if (depth >= MOST_DEPTH) return node;
    if (isNot(node) || (isSum(node) && this.isSlight(node.operand1))) return this.coreOf(node.operand0, depth + 1);
    return isSum(node) && this.isSlight(node.operand0) ? this.coreOf(node.operand1, depth + 1) : node;
  }

  private isSlight(node: DagNode): boolean {
    if (node.kind === "int") return Math.abs(node.small) <= 1;
    return node.kind === "sext" ? node.operand0.type === types.i1 : isBit(node, this.facts);
  }

  private add(first: DagNode | undefined, second: DagNode | undefined): void {
    const isSwapped = first === undefined || first.kind === "int";
    const a = isSwapped ? second : first;
    const b = isSwapped ? first : second;
    const { hypotheses } = this;
    if (a === undefined || a.kind === "int" || a === b || hypotheses.length === MOST_PAIRS) return;
    if (hypotheses.some((known) => (known.a === a && known.b === b) || (known.a === b && known.b === a))) return;
    hypotheses.push(new Hypothesis(a, b, this.facts));
  }
}

/** The sums within two steps of `a` that have the wanted form. */
function findSums(hypothesis: Hypothesis, wanted: Form, from: DagNode, depth: number, found: DagNode[]): DagNode[] {
  for (let use = from.useCount <= MOST_USERS ? from.firstUse : null; use !== null; use = use.next) {
    const { user } = use;
    if (!(isSum(user) || isNot(user)) || user.type !== from.type) continue;
    const form = hypothesis.formOf(user);
    if (form === undefined || found.includes(user)) continue;
    if (areEqual(form, wanted)) found.push(user);
    else if (depth < 2) findSums(hypothesis, wanted, user, depth + 1, found);
  }
  return found;
}

/** Structure decides the order of commutative operands, so that equal links are one node however they were found. */
export function addWithCarry(dag: Dag, x: DagNode, y: DagNode, carry: DagNode): DagNode {
  const isSwapped = x.kind === "int" ? y.kind !== "int" : y.kind !== "int" && y.hash < x.hash;
  return isSwapped ? dag.withCarry("addcarry", y, x, carry) : dag.withCarry("addcarry", x, y, carry);
}

function build(dag: Dag, hypothesis: Hypothesis, { kind, left, right, carry, isInverted }: Meaning): Carry | undefined {
  const { a, b, bit } = hypothesis;
  const isMissing = !dag.legality.isLegal("sborrow", dag.isLegalized ? a.type : dag.pointerType);
  if (kind === "sborrow" && isMissing) return undefined;
  hypothesis.isClosed = true;
  const wanted = (kind === "addcarry" ? plus : minus)(left, plus(right, carry));
  const sums = kind === "sborrow" ? [] : findSums(hypothesis, wanted, a, 0, []);
  // A link that would only stand for one test is no gain.
  if (sums.length === 0 && (carry === ZERO || right === ZERO || left === ZERO)) return undefined;
  const [x, y] = [left, right].map((form) => (form === A ? a : form === B ? b! : dag.int(a.type, 0)));
  const carried =
    carry === ZERO
      ? dag.bool(false)
      : carry.c > 0
        ? lowBitOf(dag, hypothesis.facts, bit!)
        : dag.not(lowBitOf(dag, hypothesis.facts, bit!));
  const link =
    kind === "addcarry"
      ? addWithCarry(dag, x, y, carried)
      : dag.node(kind, kind === "sborrow" ? types.i1 : a.type, x, y, carried);
  const flag = kind === "sborrow" ? link : dag.carryOf(link);
  return { flag: isInverted ? dag.not(flag) : flag, link, sums };
}

function tryEach(
  dag: Dag,
  { hypotheses }: Candidates,
  read: (hypothesis: Hypothesis) => bigint | undefined,
): Carry | undefined {
  let withoutSums: Carry | undefined;
  for (const hypothesis of hypotheses) {
    const table = read(hypothesis);
    const meaning = table === undefined || !hypothesis.isSound ? undefined : meaningOf(table);
    const carry = meaning === undefined ? undefined : build(dag, hypothesis, meaning);
    // A carry of `a + b` is also a borrow of `~b - a`. The one whose sum is wanted wins.
    if (carry !== undefined && carry.sums.length > 0) return carry;
    withoutSums ??= carry;
  }
  return withoutSums;
}

/** The carry that an `i1` computes. */
export function recognizeCarry(dag: Dag, facts: DagFacts, node: DagNode): Carry | undefined {
  return tryEach(dag, new Candidates(dag, facts).fromLogic(node), (hypothesis) => hypothesis.truthOf(node));
}

/** The carry that is the top bit of a word, as in `(a & b | (a | b) & ~sum) >> 63`. */
export function recognizeTopBit(dag: Dag, facts: DagFacts, word: DagNode): Carry | undefined {
  if (!isLogic(word) || !hasLinks(dag, word.type)) return undefined;
  return tryEach(dag, new Candidates(dag, facts).fromWord(word), (hypothesis) => hypothesis.truthOfSign(word));
}

/** The carry that is the sum of two `i1`s, which then exclude each other. */
export function recognizeExclusivePair(dag: Dag, facts: DagFacts, first: DagNode, second: DagNode): Carry | undefined {
  return tryEach(dag, new Candidates(dag, facts).fromLogic(second).fromLogic(first), (hypothesis) => {
    const x = hypothesis.truthOf(first);
    const y = x === undefined ? undefined : hypothesis.truthOf(second);
    return y === undefined || (x! & y) !== 0n ? undefined : x! | y;
  });
}
