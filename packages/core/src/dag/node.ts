// One class of fixed shape holds every kind of node. A value is simply a node: the node itself stands for its first
// result, a `result` node for each further one, and a node with effects is also the chain that follows it. So an edge
// either reads a value or only orders two nodes, and each node keeps the two sorts of edge in separate lists.
import type { KnownBits } from "../arithmetic/index.ts";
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
import type { Mutable } from "../ir/value.ts";
import type { DagAssembly, DagCall, DagMemory } from "./details.ts";
import { structuralHash } from "./identity.ts";
import { type DagKind, DagTrait, KIND_TRAITS } from "./kinds.ts";

/** What a node holds besides its operands and `immediate`. The getters of {@link DagNode} read it by kind. */
export type DagDetail =
  Constant | Type | DagMemory | DagCall | DagAssembly | readonly Block[] | readonly number[] | string | null;

/** One operand slot of a node. */
export class DagUse {
  readonly user: DagNode;
  /** Which operand of `user` this is. */
  readonly index: number;
  /** Whether it reads a value, as opposed to being a chain or the edge from a `result` to its node. */
  readonly isValue: boolean;
  readonly value: DagNode;
  /** The next use in the same list. */
  readonly next: DagUse | null = null;
  private previous: DagUse | null = null;

  /** @internal */
  constructor(user: DagNode, index: number, isValue: boolean, value: DagNode) {
    this.user = user;
    this.index = index;
    this.isValue = isValue;
    this.value = value;
    this.link(value);
  }

  /** @internal Makes the operand another node. */
  moveTo(value: DagNode): void {
    const { index } = this;
    const user: Mutable<DagNode> = this.user;
    this.unlink();
    (this as Mutable<DagUse>).value = value;
    this.previous = null;
    this.link(value);
    if (index === 0) user.operand0 = value;
    else if (index === 1) user.operand1 = value;
    else if (index === 2) user.operand2 = value;
  }

  private link(value: Mutable<DagNode>): void {
    let first: DagUse | null;
    if (this.isValue) {
      first = value.firstUse;
      value.firstUse = this;
      value.useCount++;
    } else {
      first = value.firstDependent;
      value.firstDependent = this;
    }
    (this as Mutable<DagUse>).next = first;
    if (first !== null) first.previous = this;
  }

  /** @internal */
  unlink(): void {
    const { previous, next } = this;
    const value: Mutable<DagNode> = this.value;
    if (next !== null) next.previous = previous;
    if (previous !== null) (previous as Mutable<DagUse>).next = next;
    else if (this.isValue) value.firstUse = next;
    else value.firstDependent = next;
    if (this.isValue) value.useCount--;
  }
}

/** A node of a block's DAG. It changes only through its DAG, apart from `flags`, `order` and `location`. */
export class DagNode {
  readonly kind: DagKind;
  /** The type of the first result; `void` if there is none. */
  readonly type: Type;
  /** Dense in the DAG, in the order of creation. */
  readonly id: number;
  /** The `dagKindIndex` of its kind, to index tables with. */
  readonly kindIndex: number;
  /** Whether operand 0 is a chain. */
  readonly isChained: boolean;
  /** `Flag` bits, as in the IR. Clearing one is always correct. */
  flags: number;
  /** A number whose meaning depends on the kind. */
  readonly immediate: number;
  readonly detail: DagDetail;
  readonly operandCount: number = 0;
  /** `operand(0)`. This and the next two are `null` past `operandCount`. */
  readonly operand0: DagNode;
  readonly operand1: DagNode;
  readonly operand2: DagNode;
  /** @internal */
  use0: DagUse | null = null;
  /** @internal */
  use1: DagUse | null = null;
  /** @internal */
  use2: DagUse | null = null;
  /** @internal */
  moreUses: DagUse[] | null = null;
  /** The uses of the first result. */
  readonly firstUse: DagUse | null = null;
  readonly useCount: number = 0;
  /** The uses as a chain, and by this node's `result` nodes. */
  readonly firstDependent: DagUse | null = null;
  /** @internal The `result` nodes, by their number. */
  results: (DagNode | undefined)[] | null = null;
  /** @internal The structural hash, or -1 until it is asked for. */
  cachedHash = -1;
  /** @internal What `DagFacts` has found out. */
  cachedBits: KnownBits | null = null;
  /** Its index in the last `Dag.sort`. A newer node starts one past its latest operand. */
  order = 0;
  location: MetadataNode | undefined;
  /** Whether it has been removed. Its operands can still be read, but not their uses. */
  readonly isDead: boolean = false;

  /** @internal */
  constructor(
    kind: DagKind,
    kindIndex: number,
    type: Type,
    a: DagNode | null,
    b: DagNode | null,
    c: DagNode | null,
    flags: number,
    detail: DagDetail,
    immediate: number,
    id: number,
    location: MetadataNode | undefined,
  ) {
    const isChained = (KIND_TRAITS[kindIndex] & DagTrait.Chained) !== 0;
    this.kind = kind;
    this.type = type;
    this.id = id;
    this.kindIndex = kindIndex;
    this.isChained = isChained;
    this.flags = flags;
    this.immediate = immediate;
    this.detail = detail;
    this.location = location;
    this.operand0 = a!;
    this.operand1 = b!;
    this.operand2 = c!;
    if (a === null) return;
    const readsValues = kind !== "tokenfactor" && kind !== "result";
    let latest = a.order;
    this.use0 = new DagUse(this, 0, readsValues && !isChained, a);
    if (b !== null) {
      this.use1 = new DagUse(this, 1, readsValues, b);
      if (b.order > latest) latest = b.order;
    }
    if (c !== null) {
      this.use2 = new DagUse(this, 2, readsValues, c);
      if (c.order > latest) latest = c.order;
    }
    this.operandCount = b === null ? 1 : c === null ? 2 : 3;
    this.order = latest + 1;
  }

  operandUse(index: number): DagUse {
    return index === 0 ? this.use0! : index === 1 ? this.use1! : index === 2 ? this.use2! : this.moreUses![index - 3];
  }

  operand(index: number): DagNode {
    if (index > 2) return this.moreUses![index - 3].value;
    return index === 0 ? this.operand0 : index === 1 ? this.operand1 : this.operand2;
  }

  /** A snapshot of the operands. Hot code counts up to `operandCount` instead. */
  get operands(): DagNode[] {
    const operands: DagNode[] = [];
    for (let i = 0; i < this.operandCount; i++) operands.push(this.operand(i));
    return operands;
  }

  /** @internal Gives a new node those of `operands` that lie past its first three. */
  addFurtherOperands(operands: readonly DagNode[]): void {
    const uses = new Array<DagUse>(operands.length - 3);
    const readsValues = this.kind !== "tokenfactor";
    for (let i = 3; i < operands.length; i++) {
      const operand = operands[i];
      uses[i - 3] = new DagUse(this, i, readsValues, operand);
      if (operand.order >= this.order) this.order = operand.order + 1;
    }
    this.moreUses = uses;
    (this as Mutable<DagNode>).operandCount = operands.length;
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

  /** Whether the first two operands may be exchanged. */
  get isCommutative(): boolean {
    return (KIND_TRAITS[this.kindIndex] & DagTrait.Commutative) !== 0;
  }

  /** Whether this is a load or store that is neither volatile nor atomic. */
  get isSimpleAccess(): boolean {
    const { kind } = this;
    if (kind !== "load" && kind !== "store") return false;
    const memory = this.detail as DagMemory;
    return !memory.isVolatile && memory.ordering === "none";
  }

  /** Whether this is an `int`, a `float` or an `aggregate`. */
  isConstant(): boolean {
    const { kind } = this;
    return kind === "int" || kind === "float" || kind === "aggregate";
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

  /** Of `symbol`, `math`, `integral`, `intrinsic`, `target` and `targeteffect`. */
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
