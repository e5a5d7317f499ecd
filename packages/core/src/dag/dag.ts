// The DAG of one block, with makers for the common nodes. They fold constants and the plainest identities, so that
// code which expands an operation can be written for the general case. Everything cleverer is a rewrite rule.
import { compareIntegers, evaluateInteger, type IntegerOperation } from "../arithmetic/integers.ts";
import {
  type Constant,
  constants,
  Flag,
  type FloatPredicate,
  type Global,
  type IntPredicate,
  type IntType,
  type IrFunction,
  intPredicates,
  splatOf,
  type Type,
  types,
} from "../ir/index.ts";
import type { Pass, PassContext, PassOptions } from "../plugin/index.ts";
import type { DagMemory, Extension } from "./details.ts";
import { DagGraph } from "./graph.ts";
import type { DagKind } from "./kinds.ts";
import type { DagNode } from "./node.ts";
import { printDag, printDagAsGraphviz } from "./print.ts";

/** What the machine does without help from the legalizer. */
export interface DagLegality {
  /** Whether a register holds the type. `i1` always is legal. */
  isLegalType(type: Type): boolean;
  /**
   * Whether the target selects such a node as it is. For a comparison `type` is that of the operands. For a
   * conversion `from` is that of the operand; without it, any will do.
   */
  isLegal(kind: DagKind, type: Type, from?: Type): boolean;
}

/** A node, or a number that stands for an integer constant (in every lane) of the type that the place demands. */
export type DagOperand = DagNode | number | bigint;

/** The integer in a constant or in every lane of one, read as signed. NaN if there is none, or it is not safe. */
export function smallSplatOf(node: DagNode): number {
  if (node.kind !== "aggregate") return node.small;
  const lane = splatOf(node.constant);
  return lane?.kind === "int" ? lane.small : Number.NaN;
}

const FOLDED_OPERATIONS = new Set<DagKind>(["add", "sub", "mul", "shl", "lshr", "ashr", "and", "or", "xor"]);
const isExtension = (kind: DagKind): kind is Extension => kind === "zext" || kind === "sext" || kind === "anyext";

/** The dataflow of one block. */
export class Dag extends DagGraph {
  readonly function: IrFunction;
  readonly legality: DagLegality;
  /** The integer type of addresses. */
  readonly pointerType: IntType;
  /** The `id` of the first node that the legalizer made or could have made, or -1 until it has run. */
  firstLegalizedId = -1;

  /** Call `reset` before making the first node. */
  constructor(fn: IrFunction, legality: DagLegality) {
    super();
    this.function = fn;
    this.legality = legality;
    this.pointerType = fn.module.dataLayout.indexType;
  }

  /**
   * Whether the legalizer has run, so that a pass may add only legal nodes. Test it after other conditions: a pass
   * that never asks can be skipped on a block that the legalizer leaves alone.
   */
  get isLegalized(): boolean {
    // A pass that is told "no" may do something else when it is told "yes", so it must not count as having been idle.
    if (this.firstLegalizedId < 0) this.changes++;
    return this.firstLegalizedId >= 0;
  }

  /** An integer, a float, or a vector of them. */
  constant(constant: Constant): DagNode {
    const { kind, type } = constant;
    if (kind === "int" || kind === "float" || kind === "aggregate")
      return this.node(kind, type, null, null, null, 0, constant);
    if (kind === "undef" || kind === "poison") return this.undef(type);
    throw new TypeError(`a constant of the kind ${kind} is no leaf of a DAG`);
  }

  /** An integer, or a vector with that integer in every lane. */
  int(type: Type, value: number | bigint): DagNode {
    if (type.kind === "int") return this.node("int", type, null, null, null, 0, constants.int(type, value));
    return this.constant(constants.intOrSplat(type, value));
  }

  bool(value: boolean): DagNode {
    return this.constant(value ? constants.true : constants.false);
  }

  undef(type: Type): DagNode {
    return this.node("undef", type);
  }

  global(global: Global, offset = 0): DagNode {
    return this.node("global", this.pointerType, null, null, null, 0, global, offset);
  }

  /** A node without operands that is told apart by a number: a `register` or a `slot`. */
  numbered(kind: DagKind, type: Type, immediate: number): DagNode {
    return this.node(kind, type, null, null, null, 0, null, immediate);
  }

  /** A pure operation of the target's own. */
  target(name: string, type: Type, operands: readonly DagNode[], immediate = 0): DagNode {
    return this.nodeOf("target", type, operands, 0, name, immediate);
  }

  private toNode(operand: DagOperand, type: Type): DagNode {
    return typeof operand === "object" ? operand : this.int(type, operand);
  }

  /** An operation whose operand and result have one type. */
  unary(kind: DagKind, a: DagNode, flags = 0): DagNode {
    return this.node(kind, a.type, a, null, null, flags);
  }

  /** An operation whose operands and first result have one type. A constant goes to the right where it can. */
  binary(kind: DagKind, lhs: DagOperand, rhs: DagOperand, flags = 0): DagNode {
    const a = typeof lhs === "object" ? lhs : this.int((rhs as DagNode).type, lhs);
    const b = typeof rhs === "object" ? rhs : this.int(a.type, rhs);
    const mayFold = (a.operandCount === 0 && a.isConstant()) || (b.operandCount === 0 && b.isConstant());
    if (!mayFold || !FOLDED_OPERATIONS.has(kind)) return this.node(kind, a.type, a, b, null, flags);
    if (a.kind === "int" && b.kind === "int") {
      const value = evaluateInteger(kind as IntegerOperation, a.type.bits, a.value, b.value);
      return this.int(a.type, typeof value === "bigint" ? value : 0);
    }
    if (b.isConstant()) return this.withConstant(kind, a, b, flags);
    const isShift = kind === "shl" || kind === "lshr" || kind === "ashr";
    if (isShift && a.small === 0) return a;
    return isShift || kind === "sub"
      ? this.node(kind, a.type, a, b, null, flags)
      : this.withConstant(kind, b, a, flags);
  }

  private withConstant(kind: DagKind, a: DagNode, constant: DagNode, flags: number): DagNode {
    const small = smallSplatOf(constant);
    if (small === 0) return kind === "and" || kind === "mul" ? constant : a;
    if (small === -1 && (kind === "and" || kind === "or")) return kind === "and" ? a : constant;
    if (small === 1 && kind === "mul") return a;
    return this.node(kind, a.type, a, constant, null, flags);
  }

  not(a: DagNode): DagNode {
    return a.kind === "xor" && smallSplatOf(a.operand1) === -1 ? a.operand0 : this.binary("xor", a, -1);
  }

  /**
   * `address` plus a number of bytes, which joins any constant that is already in it. A global whose address has to be
   * fetched stays a node of its own, so that all its fields share the fetch.
   */
  offset(address: DagNode, bytes: number): DagNode {
    if (bytes === 0) return address;
    const { kind, type } = address;
    if (kind === "global" && address.global.isDsoLocal && address.global.threadLocal === "none") {
      const sum = address.immediate + bytes;
      if ((sum | 0) === sum) return this.global(address.global, sum | 0);
    } else if (kind === "add") {
      const sum = address.operand1.small + bytes;
      if (Number.isSafeInteger(sum)) return this.binary("add", address.operand0, sum);
    }
    const isPlainSum = kind !== "int" && type === this.pointerType && (bytes | 0) === bytes;
    return isPlainSum ? this.node("add", type, address, this.int(type, bytes)) : this.binary("add", address, bytes);
  }

  /** A conversion. To the type that `a` has already, it is `a`. */
  cast(kind: DagKind, a: DagNode, type: Type, flags = 0): DagNode {
    if (a.type === type) return a;
    const isResize = kind === "trunc" || isExtension(kind);
    if (isResize && a.kind === "int") return this.int(type, kind === "zext" ? a.value : a.signed);
    if (a.kind === "undef" && (kind === "trunc" || kind === "anyext" || kind === "bitcast")) return this.undef(type);
    if (kind === "trunc" && isExtension(a.kind)) return this.resize(a.operand0, type, a.kind);
    if (a.kind === kind && (isResize || kind === "bitcast")) return this.cast(kind, a.operand0, type, flags & a.flags);
    if (kind === "anyext" && a.kind === "trunc" && a.operand0.type === type) return a.operand0;
    if (kind === "bitcast" && a.kind === "float" && type.kind === "int" && a.constant.kind === "float") {
      return this.int(type, a.constant.bits);
    }
    return this.node(kind, type, a, null, null, flags);
  }

  /** Brings integers to the width of `type`, by `trunc` or by the extension. */
  resize(a: DagNode, type: Type, extension: Extension): DagNode {
    return this.cast(a.type.scalar.bits > type.scalar.bits ? "trunc" : extension, a, type);
  }

  icmp(predicate: IntPredicate, a: DagNode, rhs: DagOperand, flags = 0): DagNode {
    const b = this.toNode(rhs, a.type);
    if (a.kind === "int") {
      if (b.kind === "int") return this.bool(compareIntegers(predicate, a.type.bits, a.value, b.value));
      return this.icmp(intPredicates[predicate].swapped, b, a, flags);
    }
    const type = a.type.kind === "vector" ? types.withScalar(a.type, types.i1) : types.i1;
    return this.node("icmp", type, a, b, null, flags & Flag.SameSign, predicate);
  }

  fcmp(predicate: FloatPredicate, a: DagNode, b: DagNode, flags = 0): DagNode {
    const type = types.withScalar(a.type, types.i1);
    if (predicate === "true" || predicate === "false") return this.int(type, predicate === "true" ? 1 : 0);
    return this.node("fcmp", type, a, b, null, flags, predicate);
  }

  select(condition: DagNode, ifTrue: DagOperand, ifFalse: DagOperand, flags = 0): DagNode {
    const a = this.toNode(ifTrue, (ifFalse as DagNode).type);
    const b = this.toNode(ifFalse, a.type);
    if (a === b || condition.kind === "int") return condition.small === 0 ? b : a;
    return this.node("select", a.type, condition, a, b, flags);
  }

  /** An `addcarry` or `subborrow`. Without `carry` it starts a chain. {@link carryOf} gives its second result. */
  withCarry(kind: "addcarry" | "subborrow", a: DagNode, b: DagNode, carry: DagNode = this.bool(false)): DagNode {
    return this.node(kind, a.type, a, b, carry);
  }

  /** The `i1` that is the second result of `node`: a carry, a borrow, an overflow or a success. */
  carryOf(node: DagNode): DagNode {
    return this.result(node, 1, types.i1);
  }

  /** The lane numbered `index`. */
  extractElement(vector: DagNode, index: number): DagNode {
    if (vector.kind === "buildvector") return vector.operand(index);
    if (vector.kind === "splat") return vector.operand0;
    if (vector.kind === "undef") return this.undef(vector.type.scalar);
    if (vector.kind === "aggregate" && vector.constant.kind === "aggregate") {
      return this.constant(vector.constant.elements[index]);
    }
    return this.node("extractelement", vector.type.scalar, vector, this.int(types.i32, index));
  }

  /** The vector of these lanes: a constant or a `splat` if it can be. */
  buildVector(type: Type, lanes: readonly DagNode[]): DagNode {
    if (lanes.every((lane) => lane.isConstant() || lane.kind === "undef")) {
      const elements = lanes.map((lane) => (lane.kind === "undef" ? constants.undef(lane.type) : lane.constant));
      return this.constant(constants.aggregate(type, elements));
    }
    const isSplat = lanes.length > 1 && lanes.every((lane) => lane === lanes[0]);
    return isSplat ? this.node("splat", type, lanes[0]) : this.nodeOf("buildvector", type, lanes);
  }

  /** Lanes of `a` followed by `b`, where -1 is any value. */
  shuffle(a: DagNode, b: DagNode, mask: readonly number[]): DagNode {
    const length = a.type.kind === "vector" ? a.type.length : 0;
    const type = mask.length === length ? a.type : types.vector(a.type.scalar, mask.length);
    const lanes = mask.map((lane) => ((lane < length ? a : b).kind === "undef" ? -1 : a === b ? lane % length : lane));
    const usesA = lanes.some((lane) => lane >= 0 && lane < length);
    const usesB = lanes.some((lane) => lane >= length);
    if (!usesA && !usesB) return this.undef(type);
    if (!usesA)
      return this.shuffle(
        b,
        this.undef(b.type),
        lanes.map((lane) => (lane < 0 ? lane : lane - length)),
      );
    if (type === a.type && lanes.every((lane, i) => lane < 0 || lane === i)) return a;
    const only = a.kind === "insertelement" ? a.operand2.small : Number.NaN;
    if (lanes.every((lane) => lane < 0 || lane === only)) return this.node("splat", type, a.operand1);
    return this.node("shufflevector", type, a, usesB ? b : this.undef(b.type), null, 0, lanes);
  }

  /** A load, whose result has `type` if that is wider than what is in memory. */
  load(chain: DagNode, address: DagNode, memory: DagMemory, type: Type = memory.type): DagNode {
    return this.node("load", type, chain, address, null, 0, memory);
  }

  store(chain: DagNode, address: DagNode, value: DagNode, memory: DagMemory): DagNode {
    return this.node("store", types.void, chain, address, value, 0, memory);
  }

  /** A chain that comes after all of `chains`. */
  tokenFactor(chains: readonly DagNode[]): DagNode {
    return chains.length <= 1 ? (chains[0] ?? this.entry) : this.nodeOf("tokenfactor", types.void, chains);
  }

  /** One line for each node, operands first. */
  override toString(): string {
    return printDag(this);
  }

  /** The graph in Graphviz's DOT language. */
  toGraphviz(): string {
    return printDagAsGraphviz(this);
  }
}

/** A pass over each block's DAG. */
export type DagPass<Options = PassOptions> = Pass<"dag", Dag, Options>;

/** Makes a pass over DAGs. */
export function defineDagPass<Options = PassOptions>(
  run: (dag: Dag, context: PassContext<Options>) => void,
): DagPass<Options> {
  return { kind: "dag", run };
}
