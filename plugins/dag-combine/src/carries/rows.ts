/**
 * A step of a multiply row adds two words to a full product, which always fits in two words. However it was spelled, its
 * high word is by now the product's plus the flags of two links, one of which feeds the other. All that is one `mulcarry`.
 */
import { allOnes, type Dag, type DagFacts, type DagNode } from "@ordo/core";
import { isFlag } from "./flags.ts";
import type { Sum } from "./sum.ts";

const isHighWordOf = (node: DagNode, kind: "umullohi" | "mulcarry"): boolean =>
  node.kind === "result" && node.operand0.kind === kind;

/** The words that a link adds, or none if its carry cannot be counted into one of them. */
function wordsOf(dag: Dag, facts: DagFacts, { operand0, operand1, operand2: carry, type }: DagNode): DagNode[] {
  const words = [operand0, operand1];
  if (carry.small === 0) return words;
  const roomy = words.findIndex((word) => isHighWordOf(word, "umullohi") || word.small === 0);
  if (roomy < 0 || facts.highest(words[roomy]) === allOnes(type.bits)) return [];
  return words.with(roomy, dag.withCarry("addcarry", words[roomy], dag.int(type, 0), carry));
}

/** How likely a word is to come from the step before: one row's last high word is also an addend of the next row. */
function recency(word: DagNode): number {
  return isHighWordOf(word, "mulcarry") ? word.order : word.kind === "load" ? -2 : -1;
}

/** Replaces `root` if it is the high word of such a step, and the low word with it. Returns whether it was. */
export function fuseRowStep(dag: Dag, facts: DagFacts, root: DagNode, { added, subtracted, constant }: Sum): boolean {
  const { words, bits } = added;
  if (words.length !== 1 || bits.length !== 2 || constant !== 0n) return false;
  if (subtracted.words.length + subtracted.bits.length > 0) return false;
  const [high] = words;
  if (!isHighWordOf(high, "umullohi") || !high.hasOneUse || high.type !== root.type) return false;
  if (!bits.every((bit) => isFlag(bit) && bit.hasOneUse && bit.operand0.kind === "addcarry")) return false;
  const product = high.operand0;
  const [first, second] = bits.map((flag) => flag.operand0).sort((a, b) => a.order - b.order);
  if (!product.hasOneUse || !first.hasOneUse) return false;
  const terms = [first, second].flatMap((link) => wordsOf(dag, facts, link));
  const addends = terms.filter((word) => word !== first && word !== product);
  if (terms.length !== 4 || addends.length !== 2 || !terms.includes(first)) return false;
  addends.sort((a, b) => recency(b) - recency(a));
  const step = dag.nodeOf("mulcarry", root.type, [product.operand0, product.operand1, ...addends]);
  dag.replaceValue(root, dag.result(step, 1, root.type));
  if (!second.isDead) dag.replaceValue(second, step);
  return true;
}
