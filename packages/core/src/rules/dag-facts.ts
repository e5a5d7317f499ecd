/**
 * Known bits and sign bits of DAG nodes. Answers are computed on demand, a few levels deep, and remembered by node;
 * rewrites keep every node's value, so an answer stays true while its DAG lives. Flags are not trusted: the DAG has no
 * `freeze`, so a value that a flag would make poison can still be observed.
 */
import {
  allOnes,
  compareKnownBits,
  KnownBits,
  knownBitsOfIntrinsic,
  knownBitsOfOperation,
} from "../arithmetic/index.ts";
import { type DagNode, smallSplatOf } from "../dag/index.ts";
import type { Constant } from "../ir/constant.ts";
import type { VectorType } from "../ir/type.ts";
import type { Facts } from "./facts.ts";

const MAX_DEPTH = 6;

function bitsOfConstant(constant: Constant, width: number): KnownBits {
  if (constant.kind === "int")
    return KnownBits.constant(width, Number.isNaN(constant.small) ? constant.value : constant.small);
  if (constant.kind !== "aggregate") return KnownBits.unknown(width);
  return constant.elements.map((lane) => bitsOfConstant(lane, width)).reduce((all, lane) => all.commonWith(lane));
}

/**
 * The vectors whose lanes a `shufflevector` or a `truncpair` takes. A `truncpair` with `undef` fills the lanes past the
 * length of a short vector, which nothing reads; an undefined lane of a shuffle may be read, and then nothing is known.
 */
function laneSources(node: DagNode): DagNode[] {
  if (node.kind === "truncpair") return node.operands.filter(({ kind }) => kind !== "undef");
  const length = (node.operand0.type as VectorType).length;
  if (node.mask.includes(-1)) return [];
  return node.operands.filter((_, i) => node.mask.some((lane) => lane >= length === (i === 1)));
}

/** What is known of the integers in a DAG, and of every lane of its integer vectors. */
export class DagFacts implements Facts<DagNode> {
  knownBits(node: DagNode): KnownBits {
    return this.bitsAt(node, 0);
  }

  zeros(node: DagNode): bigint {
    return this.knownBits(node).zero;
  }

  ones(node: DagNode): bigint {
    return this.knownBits(node).one;
  }

  signBits(node: DagNode): number {
    return this.signBitsAt(node, 0);
  }

  highest(node: DagNode): bigint {
    // The greatest product of two words has a high word of one less than all ones, which leaves room for a carry.
    const isHighProduct = node.kind === "umulhi" || (node.kind === "result" && node.operand0.kind === "umullohi");
    const { maximum, width } = this.knownBits(node);
    return isHighProduct && maximum === allOnes(width) ? maximum - 1n : maximum;
  }

  powerOfTwo(node: DagNode): boolean {
    return node.kind === "shl" && smallSplatOf(node.operand0) === 1;
  }

  /** The DAG's values are the machine's. */
  notPoison(): boolean {
    return true;
  }

  private bitsAt(node: DagNode, depth: number): KnownBits {
    if (node.cachedBits !== null) return node.cachedBits;
    const width = node.type.scalar.bits;
    if (depth > MAX_DEPTH && node.operandCount > 0) return KnownBits.unknown(width);
    node.cachedBits = this.compute(node, width, depth + 1);
    return node.cachedBits;
  }

  private compute(node: DagNode, width: number, depth: number): KnownBits {
    const { kind } = node;
    switch (kind) {
      case "int":
      case "aggregate":
        return bitsOfConstant(node.constant, width);
      case "add":
      case "sub":
      case "mul":
      case "udiv":
      case "urem":
      case "shl":
      case "lshr":
      case "ashr":
      case "and":
      case "or":
      case "xor":
        return knownBitsOfOperation(kind, this.bitsAt(node.operand0, depth), this.bitsAt(node.operand1, depth));
      case "ctpop":
      case "ctlz":
      case "cttz":
      case "bswap":
        return knownBitsOfIntrinsic(kind, this.bitsAt(node.operand0, depth));
      case "umin":
      case "umax":
      case "smin":
      case "smax":
        return knownBitsOfIntrinsic(kind, this.bitsAt(node.operand0, depth), this.bitsAt(node.operand1, depth));
      case "fshl":
      case "fshr": {
        const amount = this.bitsAt(node.operand2, depth);
        return knownBitsOfIntrinsic(kind, this.bitsAt(node.operand0, depth), this.bitsAt(node.operand1, depth), amount);
      }
      case "trunc":
      case "zext":
      case "sext":
      case "anyext":
        return this.bitsAt(node.operand0, depth)[kind](width);
      case "zexthalf":
        return this.bitsAt(node.operand0, depth).zext(width);
      case "sexthalf":
        return this.bitsAt(node.operand0, depth).sext(width);
      case "truncpair":
      case "shufflevector": {
        const sources = laneSources(node).map((source) => this.bitsAt(source, depth).trunc(width));
        return sources.length === 0 ? KnownBits.unknown(width) : sources[0].commonWith(sources.at(-1)!);
      }
      case "blend":
      case "select":
        return this.bitsAt(node.operand1, depth).commonWith(this.bitsAt(node.operand2, depth));
      case "addcarry":
        return this.bitsAt(node.operand0, depth).add(
          this.bitsAt(node.operand1, depth),
          node.operand2.small === 0 ? 0 : null,
        );
      case "umulhi":
        return this.highProduct(node, width, depth);
      case "result":
        return node.operand0.kind === "umullohi"
          ? this.highProduct(node.operand0, width, depth)
          : KnownBits.unknown(width);
      case "icmp": {
        const result = compareKnownBits(
          node.predicate,
          this.bitsAt(node.operand0, depth),
          this.bitsAt(node.operand1, depth),
        );
        return result === undefined ? KnownBits.unknown(1) : KnownBits.constant(1, Number(result));
      }
      case "splat":
        return node.operand0.type.bits === width ? this.bitsAt(node.operand0, depth) : KnownBits.unknown(width);
      case "load": {
        const { extension, type } = node.memory;
        return KnownBits.zeros(width, extension === "zext" && type.kind === "int" ? width - type.bits : 0, 0);
      }
      default:
        return KnownBits.unknown(width);
    }
  }

  private highProduct(node: DagNode, width: number, depth: number): KnownBits {
    const zeros = this.bitsAt(node.operand0, depth).leadingZeros + this.bitsAt(node.operand1, depth).leadingZeros;
    return KnownBits.zeros(width, zeros, 0);
  }

  private signBitsAt(node: DagNode, depth: number): number {
    return Math.max(
      this.bitsAt(node, depth).signBits,
      depth > MAX_DEPTH / 2 ? 1 : this.copiedSignBits(node, depth + 1),
    );
  }

  /** The sign bits that come from copying one bit, whose value need not be known. */
  private copiedSignBits(node: DagNode, depth: number): number {
    const width = node.type.scalar.bits;
    switch (node.kind) {
      case "truncpair":
      case "shufflevector": {
        const counts = laneSources(node).map(
          (source) => this.signBitsAt(source, depth) + width - source.type.scalar.bits,
        );
        return counts.length === 0 ? 1 : Math.min(...counts);
      }
      case "splat":
        return node.operand0.type.bits === width ? this.signBitsAt(node.operand0, depth) : 1;
      case "sexthalf":
      case "sext":
      case "trunc":
        return this.signBitsAt(node.operand0, depth) + width - node.operand0.type.scalar.bits;
      case "ashr":
        return Math.min(width, this.signBitsAt(node.operand0, depth) + Math.max(smallSplatOf(node.operand1) || 0, 0));
      case "shl": {
        const amount = smallSplatOf(node.operand1);
        return amount >= 0 ? this.signBitsAt(node.operand0, depth) - amount : 1;
      }
      case "and":
      case "or":
      case "xor":
      case "smin":
      case "smax":
        return Math.min(this.signBitsAt(node.operand0, depth), this.signBitsAt(node.operand1, depth));
      case "add":
      case "sub":
        return Math.min(this.signBitsAt(node.operand0, depth), this.signBitsAt(node.operand1, depth)) - 1;
      case "blend":
      case "select":
        return Math.min(this.signBitsAt(node.operand1, depth), this.signBitsAt(node.operand2, depth));
      case "subborrow":
        return node.operand0 === node.operand1 ? width : 1;
      case "icmpmask":
      case "fcmpmask":
        return width;
      case "load":
        return node.memory.extension === "sext" && node.type.kind === "int" ? width - node.memory.type.bits + 1 : 1;
      default:
        return 1;
    }
  }
}
