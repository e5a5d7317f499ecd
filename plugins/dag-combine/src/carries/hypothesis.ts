/**
 * Reads part of the DAG as a statement about two chosen words and one bit. The bit is not chosen in advance: the
 * first thing that is 0 or 1 and cannot be read otherwise becomes it. A second such thing defeats the hypothesis.
 */
import { type DagFacts, type DagNode, type IntPredicate, types } from "@ordo/core";
import { isBit, isFlag, isNot } from "./flags.ts";
import {
  A,
  ALWAYS,
  B,
  C,
  complement,
  type Form,
  form,
  minus,
  ONE,
  plus,
  truthOfBit,
  truthOfBorrow,
  truthOfCompare,
  ZERO,
} from "./truth-tables.ts";

const MOST_LOGIC_DEPTH = 4;
const MOST_SUM_DEPTH = 3;

/** The signs of sums add lines that are too close to those of comparisons, so a statement may use only one sort. */
const Uses = { Comparisons: 1, SignsOfSums: 2, Both: 3 } as const;

function smallDifference(bits: number, difference: bigint): number {
  const wrapped = BigInt.asIntN(bits, difference);
  return wrapped >= -1n && wrapped <= 1n ? Number(wrapped) : Number.NaN;
}

function combine(kind: string, x: bigint, y: bigint): bigint {
  return kind === "and" ? x & y : kind === "or" ? x | y : x ^ y;
}

export class Hypothesis {
  readonly a: DagNode;
  readonly b: DagNode | undefined;
  /** The node whose lowest bit is the bit. */
  bit: DagNode | undefined = undefined;
  /** Once it is set, nothing new becomes the bit. */
  isClosed = false;
  private uses = 0;
  readonly facts: DagFacts;

  constructor(a: DagNode, b: DagNode | undefined, facts: DagFacts) {
    this.a = a;
    this.b = b;
    this.facts = facts;
  }

  /** Whether what has been read holds at every width. */
  get isSound(): boolean {
    return this.uses !== Uses.Both;
  }

  /** The cases in which an `i1` is true, read from its operands. */
  truthOf(node: DagNode, depth = 0): bigint | undefined {
    switch (node.kind) {
      case "int":
        return node.small === 0 ? 0n : ALWAYS;
      case "and":
      case "or":
      case "xor": {
        const x = this.truthOrBit(node.operand0, depth + 1);
        const y = x === undefined ? undefined : this.truthOrBit(node.operand1, depth + 1);
        return y === undefined ? undefined : combine(node.kind, x!, y);
      }
      case "select": {
        const condition = this.truthOrBit(node.operand0, depth + 1);
        const x = condition === undefined ? undefined : this.truthOrBit(node.operand1, depth + 1);
        const y = x === undefined ? undefined : this.truthOrBit(node.operand2, depth + 1);
        return y === undefined ? undefined : (condition! & x!) | (~condition! & y);
      }
      case "icmp":
        return this.truthOfCompare(node);
      default:
        return isFlag(node) ? this.truthOfFlag(node.operand0, depth) : undefined;
    }
  }

  private truthOrBit(node: DagNode, depth: number): bigint | undefined {
    const { bit, uses } = this;
    const table =
      node === bit || (depth > MOST_LOGIC_DEPTH && node.kind !== "int") ? undefined : this.truthOf(node, depth);
    if (table !== undefined) return table;
    this.bit = bit;
    this.uses = uses;
    const found = this.formOfBit(node);
    return found === undefined ? undefined : found.c > 0 ? truthOfBit() : truthOfBit() ^ ALWAYS;
  }

  private truthOfCompare(node: DagNode): bigint | undefined {
    const { predicate } = node;
    const left = node.operand0;
    const right = node.operand1;
    if (left.type !== this.a.type) return undefined;
    if (predicate === "slt" && right.small === 0) return this.truthOfSign(left);
    if ((predicate === "sgt" && right.small === -1) || (predicate === "sge" && right.small === 0)) {
      const negative = this.truthOfSign(left);
      return negative === undefined ? undefined : negative ^ ALWAYS;
    }
    const x = this.formOf(left);
    const y = x === undefined ? undefined : this.formOf(right);
    return y === undefined ? undefined : this.compare(predicate, x!, y);
  }

  private compare(predicate: IntPredicate, x: Form, y: Form): bigint | undefined {
    this.uses |= Uses.Comparisons;
    if (predicate[0] === "s" && ((x !== A && x !== B) || (y !== A && y !== B))) return undefined;
    return truthOfCompare(predicate, x, y);
  }

  private truthOfFlag(link: DagNode, depth: number): bigint | undefined {
    const x = link.type === this.a.type ? this.formOf(link.operand0) : undefined;
    const y = x === undefined ? undefined : this.formOf(link.operand1);
    const carried = y === undefined ? undefined : this.truthOrBit(link.operand2, depth + 1);
    if (carried === undefined) return undefined;
    this.uses |= Uses.Comparisons;
    // x + y + c carries exactly when ~x - y - c borrows.
    return truthOfBorrow("ult", link.kind === "addcarry" ? complement(x!) : x!, y!, carried);
  }

  /** The cases in which the top bit of a word is set. The top bit of bitwise logic is that logic of top bits. */
  truthOfSign(node: DagNode, depth = 0): bigint | undefined {
    const { kind } = node;
    if (node.type !== this.a.type) return undefined;
    if (node !== this.a && node !== this.b && (kind === "and" || kind === "or" || kind === "xor")) {
      const x = depth > MOST_LOGIC_DEPTH ? undefined : this.truthOfSign(node.operand0, depth + 1);
      const y = x === undefined ? undefined : this.truthOfSign(node.operand1, depth + 1);
      return y === undefined ? undefined : combine(kind, x!, y);
    }
    const found = this.formOf(node);
    if (found !== A && found !== B) this.uses |= Uses.SignsOfSums;
    return found === undefined ? undefined : truthOfCompare("slt", found, ZERO);
  }

  /** A word of the type of `a`, as a linear form. */
  formOf(node: DagNode, depth = 0): Form | undefined {
    if (node === this.a) return A;
    if (node === this.b) return B;
    switch (node.kind) {
      case "int":
        return this.formOfConstant(node);
      case "add":
      case "sub":
      case "addcarry":
      case "subborrow":
        return depth < MOST_SUM_DEPTH ? this.formOfSum(node, depth + 1) : undefined;
      case "sext": {
        const bit = node.operand0.type === types.i1 ? this.formOfBit(node.operand0) : undefined;
        return bit === undefined ? undefined : minus(ZERO, bit);
      }
      default: {
        if (!isNot(node)) return isBit(node, this.facts) ? this.formOfBit(node) : undefined;
        const inner = depth <= MOST_SUM_DEPTH ? this.formOf(node.operand0, depth + 1) : undefined;
        return inner === undefined ? undefined : complement(inner);
      }
    }
  }

  private formOfSum(node: DagNode, depth: number): Form | undefined {
    const x = this.formOf(node.operand0, depth);
    const y = x === undefined ? undefined : this.formOf(node.operand1, depth);
    const carried = y === undefined ? undefined : node.operandCount === 2 ? ZERO : this.formOfBit(node.operand2);
    if (carried === undefined) return undefined;
    return (node.kind === "add" || node.kind === "addcarry" ? plus : minus)(x!, plus(y!, carried));
  }

  /** With a constant for `b`, an optimizer leaves `b + 1`, `-b` and `~b` as other constants. */
  private formOfConstant(node: DagNode): Form | undefined {
    if (Math.abs(node.small) <= 1) return form(0, 0, 0, node.small);
    if (this.b?.kind !== "int") return undefined;
    const above = smallDifference(node.type.bits, node.value - this.b.value);
    const aboveNegation = smallDifference(node.type.bits, node.value + this.b.value);
    if (!Number.isNaN(above)) return form(0, 1, 0, above);
    return Number.isNaN(aboveNegation) ? undefined : form(0, -1, 0, aboveNegation);
  }

  /** The value of something that is 0 or 1: a constant, the bit, or one minus the bit. */
  private formOfBit(node: DagNode): Form | undefined {
    let source = node;
    let isInverted = false;
    for (let inner = this.innerBit(source); inner !== undefined; inner = this.innerBit(source)) {
      if (source.kind === "xor" || (source.kind === "icmp" && source.predicate === "eq")) isInverted = !isInverted;
      source = inner;
    }
    if (source.kind === "int") return (source.value % 2n === 0n) === isInverted ? ONE : ZERO;
    if (!this.isClosed) this.bit ??= source;
    return source !== this.bit ? undefined : isInverted ? minus(ONE, C) : C;
  }

  /** A node whose lowest bit is that of `node`, or its inverse. */
  private innerBit(node: DagNode): DagNode | undefined {
    const { kind } = node;
    if (kind === "zext" || kind === "trunc") return node.operand0;
    if (kind === "and" || kind === "xor")
      return node.operand1.kind === "int" && node.operand1.value === 1n ? node.operand0 : undefined;
    const isZeroTest =
      kind === "icmp" && node.operand1.small === 0 && (node.predicate === "eq" || node.predicate === "ne");
    return isZeroTest && isBit(node.operand0, this.facts) ? node.operand0 : undefined;
  }
}
