/**
 * A tree of additions and subtractions, flattened: words, bits and a constant, in whatever order and grouping they were
 * written. It is rebuilt as a row of links, each of which takes one word and one bit.
 */
import { allOnes, type Dag, type DagFacts, type DagNode, type Type, types } from "@ordo/core";
import { hasUsedFlag, isBit, isFlag, isLink, isNot, isSum, isTestedBit, lowBitOf } from "./flags.ts";
import { addWithCarry } from "./recognize.ts";

/** The terms of one sign. A word may be narrower than the sum, and is then zero-extended. */
export class Terms {
  readonly words: DagNode[] = [];
  /** Each is an `i1`, or a wider integer that is 0 or 1. */
  readonly bits: DagNode[] = [];
}

const MOST_NODES = 12;

const isExtendedBit = (node: DagNode): boolean =>
  (node.kind === "zext" || node.kind === "sext") && node.operand0.type === types.i1;

/** Whether a sum that uses the node may take it apart. */
const dissolves = (node: DagNode): boolean => isSum(node) && node.hasOneUse && !hasUsedFlag(node);

const isResize = ({ kind }: DagNode): boolean => kind === "zext" || kind === "sext" || kind === "trunc";

const staysWhole = (word: DagNode): boolean => word.kind !== "xor" && !isResize(word) && !dissolves(word);

/** Whether flattening might find a bit to place. It allocates nothing, and most sums, such as addresses, end here. */
export function mayHaveBits(node: DagNode, depth = 0): boolean {
  if (isLink(node))
    return depth > 0 || !isFlag(node.operand2) || !staysWhole(node.operand0) || !staysWhole(node.operand1);
  for (let i = 0; i < 2; i++) {
    const operand = node.operand(i);
    if (isExtendedBit(operand) || isTestedBit(operand)) return true;
    const inner = isResize(operand) ? operand.operand0 : operand;
    if (depth < 4 && dissolves(inner) && mayHaveBits(inner, depth + 1)) return true;
  }
  return false;
}

/** What {@link Sum.build} made. */
export interface Row {
  readonly value: DagNode;
  /** The nodes that were chained to make it, in order. */
  readonly steps: readonly DagNode[];
}

export class Sum {
  readonly added = new Terms();
  readonly subtracted = new Terms();
  constant = 0n;
  /** The number of instructions that were taken apart. */
  cost = 0;
  private readonly facts: DagFacts;

  /** `root` is a sum. With the terms read as whole numbers, the result is equal to it modulo its width. */
  constructor(root: DagNode, facts: DagFacts) {
    this.facts = facts;
    this.takeApart(root, 1);
  }

  private terms(sign: number): Terms {
    return sign > 0 ? this.added : this.subtracted;
  }

  private takeApart(node: DagNode, sign: number): void {
    const signOfRest = node.kind === "add" || node.kind === "addcarry" ? sign : -sign;
    this.cost++;
    this.addWord(node.operand0, sign);
    this.addWord(node.operand1, signOfRest);
    if (isLink(node)) this.addBit(node.operand2, signOfRest);
  }

  private addConstant(value: bigint, sign: number): void {
    this.constant += sign > 0 ? value : -value;
  }

  private addWord(node: DagNode, sign: number): void {
    if (node.kind === "int") this.addConstant(node.signed, sign);
    else if (isExtendedBit(node)) {
      this.cost++;
      this.addBit(node.operand0, node.kind === "zext" ? sign : -sign);
    } else if (isTestedBit(node)) {
      this.cost++;
      this.addBit(node, sign);
    } else if (this.cost >= MOST_NODES) this.terms(sign).words.push(node);
    else if (dissolves(node)) this.takeApart(node, sign);
    else if (!this.addComplement(node, sign) && !this.addCount(node, sign)) this.terms(sign).words.push(node);
  }

  addBit(node: DagNode, sign: number): void {
    if (node.kind === "int") this.addConstant(node.value, sign);
    else if (node.type === types.i1 && isNot(node)) {
      this.cost++;
      this.addConstant(1n, sign);
      this.terms(-sign).bits.push(node.operand0);
    } else this.terms(sign).bits.push(node);
  }

  /** Flipping every bit that a word can have subtracts it from the mask. */
  private addComplement(node: DagNode, sign: number): boolean {
    const flipped = node.kind === "zext" ? node.operand0 : node;
    if (flipped.kind !== "xor" || flipped.operand1.kind !== "int" || !flipped.hasOneUse) return false;
    const { width, leadingZeros } = this.facts.knownBits(flipped.operand0);
    const mask = flipped.operand1.value;
    if (mask !== allOnes(width - leadingZeros)) return false;
    this.cost++;
    this.addConstant(flipped === node ? flipped.operand1.signed : mask, sign);
    this.terms(-sign).words.push(flipped.operand0);
    return true;
  }

  /** A count of a few bits cannot wrap, so it is the same count at another width. */
  private addCount(node: DagNode, sign: number): boolean {
    if (!isResize(node) || !node.hasOneUse) return false;
    const count = node.operand0;
    if (count.type.bits < 8 || !dissolves(count) || !isBitsOnly(count, 0)) return false;
    const { added, subtracted, constant, cost } = new Sum(count, this.facts);
    if (constant !== 0n || added.words.length + subtracted.words.length > 0) return false;
    if (node.kind === "zext" && subtracted.bits.length > 0) return false;
    this.cost += cost;
    this.terms(sign).bits.push(...added.bits);
    this.terms(-sign).bits.push(...subtracted.bits);
    return true;
  }

  /** Moves the words that are known to be 0 or 1 among the bits. */
  findBitsAmongWords(): void {
    for (const { words, bits } of [this.added, this.subtracted]) {
      for (let i = words.length - 1; i >= 0; i--) if (isBit(words[i], this.facts)) bits.push(...words.splice(i, 1));
    }
  }

  /**
   * Adds the words and bits in `type`, without the constant. With `needsFlags` every step is a link. Bits go in the
   * order in which they are computed, so the flag of one limb's first link enters the next limb's first link, and
   * several chains stay side by side instead of crossing.
   */
  build(dag: Dag, type: Type, needsFlags: boolean): Row {
    const steps: DagNode[] = [];
    const [first] = this.added.words;
    let value = first === undefined ? dag.int(type, 0) : dag.resize(first, type, "zext");
    for (const terms of [this.added, this.subtracted]) {
      const isAdded = terms === this.added;
      const words = terms.words.slice(isAdded ? 1 : 0);
      const bits = terms.bits.toSorted((x, y) => x.order - y.order);
      // Without flags to pass on, the plain steps go first, out of the way of the flags coming in.
      const plainSteps = needsFlags ? 0 : Math.max(0, words.length - bits.length);
      for (let i = 0; i < Math.max(words.length, bits.length); i++) {
        const word = i < words.length ? dag.resize(words[i], type, "zext") : dag.int(type, 0);
        const bit =
          i >= plainSteps && i - plainSteps < bits.length
            ? lowBitOf(dag, this.facts, bits[i - plainSteps])
            : dag.bool(false);
        if (i < plainSteps) value = dag.binary(isAdded ? "add" : "sub", value, word);
        else value = isAdded ? addWithCarry(dag, value, word, bit) : dag.withCarry("subborrow", value, word, bit);
        steps.push(value);
      }
    }
    return { value, steps };
  }

  /** The number of steps that {@link build} takes. */
  get length(): number {
    const { added, subtracted } = this;
    return (
      Math.max(added.words.length - 1, added.bits.length) + Math.max(subtracted.words.length, subtracted.bits.length)
    );
  }

  /** Turns a constant into a word, on the side where a link has room for one if there is such a side. */
  placeConstant(dag: Dag, type: Type, constant: bigint): void {
    const { added, subtracted } = this;
    if (constant === 0n) return;
    if (added.words.length > added.bits.length && subtracted.words.length < subtracted.bits.length) {
      subtracted.words.push(dag.int(type, -constant));
    } else added.words.push(dag.int(type, constant));
  }
}

function isBitsOnly(node: DagNode, depth: number): boolean {
  if (isExtendedBit(node) || node.small === 0) return true;
  return depth < 3 && isSum(node) && isBitsOnly(node.operand0, depth + 1) && isBitsOnly(node.operand1, depth + 1);
}
