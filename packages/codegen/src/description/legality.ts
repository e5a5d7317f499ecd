// The half of a machine description that the DAG builder and the legalizer read: which types live in registers, and
// which operations the selector takes. Whatever the table leaves out is expanded into what it has.
import type { AtomicOperation, Dag, DagKind, DagNode, Type } from "@ordo/core";

/**
 * What a node is lowered to. One node stands for all its results, and for it as a chain. The node itself means that
 * it is legal after all, and `undefined` asks for the general expansion. The new nodes are legalized in their turn.
 */
export type Lowered =
  DagNode | { readonly results: readonly (DagNode | undefined)[]; readonly chain?: DagNode } | undefined;

/**
 * A row of the legality table: each of `kinds` at each of `types` is legal, or else is given to `lower`.
 *
 * The type of a node is that of its first result, except that for a comparison (`icmp`, `fcmp`, `sborrow`, `icmpmask`,
 * `fcmpmask`), `extractelement` and `maskbits` it is that of the first operand, for `store` that of the value, and for
 * `vaarg` always the pointer's.
 */
export interface LegalityRow {
  readonly kinds: readonly DagKind[];
  readonly types: readonly Type[];
  /** For a conversion, the types of the operand. By default every legal type. */
  readonly from?: readonly Type[];
  /**
   * A row that has this may name illegal types too. An operand of an illegal type is then a `parts` node, whose
   * operands are its pieces, and `dag.nodeOf("parts", type, pieces)` makes such a result.
   */
  readonly lower?: (node: DagNode, dag: Dag) => Lowered;
}

/** Two lines of inline assembly, from which `asm goto` is made. Neither may change the flags, which can be outputs. */
export interface LabelStubs {
  assign(operand: string, value: number): string;
  jump(label: string): string;
}

/** What a machine can do, as far as the front half of the back end needs to know. */
export interface Legality {
  /**
   * The types that registers hold. Integer widths are powers of two, and vectors have one size, or that
   * and twice that, with the narrow ones first. `half` and `concat` then need no row. `i1` is implied:
   * it is a register that holds exactly 0 or 1. A float that is left out is kept as an integer, and computed by calls.
   */
  readonly types: readonly Type[];
  /**
   * The first row that matches decides. These need no row, and at legal types the selector must take them: leaves,
   * terminators, `call`, `asm`, `landingpad`, `alloca`, `stacksave`, `stackrestore`, `vastart`, `fence`, `cmpxchg`,
   * `atomicrmw`, `trunc`, `anyext`, `zext` of `i1`, `bitcast` between vectors, `and`, `or` and `xor` of `i1`, and `load`
   * and `store`, which may have `i8`, `i16` or `i32` in memory for a wider integer. The widest integer also needs
   * rows for `add`, `sub`, `and`, `or`, `xor`, the shifts and `icmp`. Anything else can be expanded.
   */
  readonly operations: readonly LegalityRow[];
  /** Without these, `asm goto` is refused. */
  readonly labelStubs?: LabelStubs;
  /** Whether a legal scalar division by a constant is better left as it is, as it is for an engine that compiles again. */
  readonly dividesByConstants?: boolean;
  /** Whether loads and stores may be misaligned. If not, such accesses are split. */
  readonly allowsMisalignedAccess: boolean;
  /** Whether an address that has an index can have no offset besides. */
  readonly lacksIndexedOffset?: boolean;
  /** Whether the address of a block is a number that the target chooses, and no place in its function. */
  readonly numbersBlocks?: boolean;
  /** The widest atomic load, store and `cmpxchg`, in bits. Wider ones call `__atomic_load_N` and its kin. */
  readonly widestAtomic: number;
  /** The widest `cmpxchg`, if that is wider. Loads and stores of such a width are made of it. */
  readonly widestExchange?: number;
  /** Whether `buildIntrinsic` takes `masked.load` and `masked.store` of a legal vector. If not, each lane branches. */
  hasMaskedAccess?(type: Type): boolean;
  /** Whether the selector takes such an `atomicrmw`. If not, it becomes a loop around `cmpxchg`. */
  hasAtomicUpdate(operation: AtomicOperation, type: Type, isResultUsed: boolean): boolean;
  /** Whether it has no way but a branch to choose between two of `type`. `compared` is the type of an `fcmp` that decides. */
  branchesToChoose?(type: Type, compared: Type | undefined): boolean;
  /**
   * The name for a `target` node that does all of `minimum`, `maximum`, `fptosi.sat` or `fptoui.sat` between these legal
   * types, if the machine has one. Otherwise they are made of comparisons.
   */
  instructionFor?(intrinsic: string, type: Type, from: Type): string | undefined;
  /**
   * Builds an intrinsic that the builder does not know, such as `x86.sse2.pmadd.wd`, `trap` or `frameaddress`, from
   * its arguments. One with effects makes a chained node on `chain`, such as an `intrinsic` or a `targeteffect`.
   * `undefined` means that it is not supported.
   */
  buildIntrinsic?(name: string, type: Type, args: readonly DagNode[], chain: DagNode, dag: Dag): Lowered;
}
