// One class of fixed shape holds every kind of node. A value is simply a node: the node itself stands for its first
// result, a `result` node for each further one, and a node with effects is also the chain that follows it. So an edge
// either reads a value or only orders two nodes, and each node keeps the two sorts of edge in separate lists.
import type {
  Block,
  Constant,
  FloatPredicate,
  Global,
  IntConstant,
  IntPredicate,
  MetadataNode,
  Type,
} from "../ir/index.ts";
import type { DagAssembly, DagCall, DagMemory } from "./details.ts";
import { structuralHash } from "./identity.ts";
import { type DagKind, DagTrait, kindIndexOfCode } from "./kinds.ts";

/** What a node holds besides its operands and `immediate`. The getters of {@link DagNode} read it by kind. */
export type DagDetail =
  Constant | Type | DagMemory | DagCall | DagAssembly | readonly Block[] | readonly number[] | string | null;

/** One operand slot of a node. Only the DAG writes its fields. */
export class DagUse {
  readonly user: DagNode;
  /** Which operand of `user` this is. */
  readonly index: number;
  /** Whether it reads a value, as opposed to being a chain or the edge from a `result` to its node. */
  readonly isValue: boolean;
  value: DagNode;
  /** The next use in the same list. */
  next: DagUse | null = null;
  private previous: DagUse | null = null;

  /** @internal */
  constructor(user: DagNode, index: number, isValue: boolean, value: DagNode) {
    this.user = user;
    this.index = index;
    this.isValue = isValue;
    this.value = value;
    this.link(value);
  }

  /** @internal */
  link(value: DagNode): void {
    const first = this.isValue ? value.firstUse : value.firstDependent;
    this.value = value;
    this.previous = null;
    this.next = first;
    if (first !== null) first.previous = this;
    if (this.isValue) {
      value.firstUse = this;
      value.useCount++;
    } else value.firstDependent = this;
  }

  /** @internal */
  unlink(): void {
    const { previous, next, value } = this;
    if (next !== null) next.previous = previous;
    if (previous !== null) previous.next = next;
    else if (this.isValue) value.firstUse = next;
    else value.firstDependent = next;
    if (this.isValue) value.useCount--;
  }
}

/** A node of a block's DAG. Only the DAG writes its fields, apart from `flags`, `order` and `location`. */
export class DagNode {
  readonly kind: DagKind;
  /** The type of the first result; `void` if there is none. */
  readonly type: Type;
  /** Dense in the DAG, in the order of creation. */
  readonly id: number;
  /** @internal */
  readonly code: number;
  /** `Flag` bits, as in the IR. Clearing one is always correct. */
  flags: number;
  /** A number whose meaning depends on the kind. */
  readonly immediate: number;
  readonly detail: DagDetail;
  operandCount = 0;
  /** @internal */
  use0: DagUse | null = null;
  /** @internal */
  use1: DagUse | null = null;
  /** @internal */
  use2: DagUse | null = null;
  /** @internal */
  moreUses: DagUse[] | null = null;
  /** The uses of the first result. */
  firstUse: DagUse | null = null;
  useCount = 0;
  /** The uses as a chain, and by this node's `result` nodes. */
  firstDependent: DagUse | null = null;
  /** @internal The `result` nodes, by their number. */
  results: (DagNode | undefined)[] | null = null;
  /** @internal The structural hash, or -1 until it is asked for. */
  cachedHash = -1;
  /** Its index in the last `Dag.sort`. A newer node starts one past its latest operand. */
  order = 0;
  location: MetadataNode | undefined;
  /** Whether it has been removed. Its operands can still be read. */
  isDead = false;

  /** @internal */
  constructor(
    kind: DagKind,
    code: number,
    type: Type,
    id: number,
    flags: number,
    immediate: number,
    detail: DagDetail,
    location: MetadataNode | undefined,
  ) {
    this.kind = kind;
    this.type = type;
    this.id = id;
    this.code = code;
    this.flags = flags;
    this.immediate = immediate;
    this.detail = detail;
    this.location = location;
  }

  operandUse(index: number): DagUse {
    return index === 0 ? this.use0! : index === 1 ? this.use1! : index === 2 ? this.use2! : this.moreUses![index - 3];
  }

  operand(index: number): DagNode {
    return this.operandUse(index).value;
  }

  /** A snapshot of the operands. Hot code counts up to `operandCount` instead. */
  get operands(): DagNode[] {
    const operands: DagNode[] = [];
    for (let i = 0; i < this.operandCount; i++) operands.push(this.operand(i));
    return operands;
  }

  /** @internal */
  pushOperand(value: DagNode): void {
    const index = this.operandCount++;
    const isOrdering = this.kind === "tokenfactor" || this.kind === "result" || (index === 0 && this.isChained);
    const use = new DagUse(this, index, !isOrdering, value);
    if (index === 0) this.use0 = use;
    else if (index === 1) this.use1 = use;
    else if (index === 2) this.use2 = use;
    else if (index === 3) this.moreUses = [use];
    else this.moreUses!.push(use);
    if (value.order >= this.order) this.order = value.order + 1;
  }

  /** The node for a result, if there is one yet; `Dag.result` makes it. Result 0 is the node itself. */
  result(index: number): DagNode | undefined {
    return index === 0 ? this : this.results?.[index];
  }

  /** Whether the first result has exactly one use. */
  get hasOneUse(): boolean {
    return this.useCount === 1;
  }

  /** Whether the first result is used. */
  get hasUses(): boolean {
    return this.useCount > 0;
  }

  hasFlags(flags: number): boolean {
    return (this.flags & flags) === flags;
  }

  /** Depends on the structure below the node, and not on the order of creation. `Dag.sort` refreshes it. */
  get hash(): number {
    return this.cachedHash >= 0 ? this.cachedHash : structuralHash(this);
  }

  /** A small number for the kind, to index tables with. */
  get kindIndex(): number {
    return kindIndexOfCode(this.code);
  }

  /** Whether operand 0 is a chain. */
  get isChained(): boolean {
    return (this.code & DagTrait.Chained) !== 0;
  }

  /** Whether the first two operands may be exchanged. */
  get isCommutative(): boolean {
    return (this.code & DagTrait.Commutative) !== 0;
  }

  /** Whether this is a load or store that is neither volatile nor atomic. */
  get isSimpleAccess(): boolean {
    return (
      (this.kind === "load" || this.kind === "store") && !this.memory.isVolatile && this.memory.ordering === "none"
    );
  }

  /** Whether this is an `int`, a `float` or an `aggregate`. */
  isConstant(): boolean {
    return this.kind === "int" || this.kind === "float" || this.kind === "aggregate";
  }

  get constant(): Constant {
    return this.detail as Constant;
  }

  /** An `int` read as signed. It is NaN if that is no safe integer, and for every other kind. */
  get small(): number {
    return this.kind === "int" ? (this.detail as IntConstant).small : Number.NaN;
  }

  /** An `int` read as unsigned. */
  get value(): bigint {
    return (this.detail as IntConstant).value;
  }

  /** An `int` read as signed. */
  get signed(): bigint {
    return (this.detail as IntConstant).signed;
  }

  /** Of `icmp` and `icmpmask`. */
  get predicate(): IntPredicate {
    return this.detail as IntPredicate;
  }

  /** Of `fcmp` and `fcmpmask`. */
  get floatPredicate(): FloatPredicate {
    return this.detail as FloatPredicate;
  }

  get global(): Global {
    return this.detail as Global;
  }

  /** Of `symbol`, `math`, `intrinsic`, `target` and `targeteffect`. */
  get name(): string {
    return this.detail as string;
  }

  /** Of `shufflevector`: for each lane, one of the first operand followed by the second, or -1 for any. */
  get mask(): readonly number[] {
    return this.detail as readonly number[];
  }

  get memory(): DagMemory {
    return this.detail as DagMemory;
  }

  get call(): DagCall {
    return this.detail as DagCall;
  }

  get assembly(): DagAssembly {
    return this.detail as DagAssembly;
  }

  /** Of `vaarg`: the type in the IR. */
  get argumentType(): Type {
    return this.detail as Type;
  }

  /** Of a terminator or a `blockaddress`. */
  get targets(): readonly Block[] {
    return this.kind === "invoke" || this.kind === "tailcall" ? this.call.targets : (this.detail as readonly Block[]);
  }
}
