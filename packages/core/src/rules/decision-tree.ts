/**
 * Finds, among many tree patterns, those whose shape fits a value. Each branch of the decision tree reads the tag of
 * one operand, which some pattern that is still in the running asks about, so no operand is read twice and none that
 * cannot matter is read at all. A leaf lists the patterns that are left, in their order.
 *
 * The whole tree can be exponential in the patterns, so a branch is built when a value first takes it.
 */

/** What a pattern demands of a value and its operands. */
export interface Shape {
  /** The tags that fit, or `undefined` if any does. */
  readonly tags: readonly number[] | undefined;
  /** They are read only of a value whose tag fits. */
  readonly operands: readonly Shape[];
}

/** How to look at the values of one graph. */
export interface ShapeReader<Node> {
  /** A small number that is not negative. */
  tag(node: Node): number;
  operand(node: Node, index: number): Node;
}

/** A pattern: its shape, and what to return where that fits. */
export interface ShapedItem<Item> {
  readonly shape: Shape;
  readonly item: Item;
}

/** A demand on operand `index` of the value that was read at depth `parent`. */
interface Demand {
  readonly parent: number;
  readonly index: number;
  readonly shape: Shape;
}

interface Row<Item> {
  readonly item: Item;
  readonly demands: readonly Demand[];
}

const isTrivial = ({ tags, operands }: Shape): boolean => tags === undefined && operands.every(isTrivial);

const admits = ({ tags }: Shape, tag: number): boolean => tags === undefined || tags.includes(tag);

/** Appends what a shape demands of the operands of a value that was read at `depth`. */
function addOperands(demands: Demand[], { operands }: Shape, depth: number): Demand[] {
  for (let index = 0; index < operands.length; index++) {
    if (!isTrivial(operands[index])) demands.push({ parent: depth, index, shape: operands[index] });
  }
  return demands;
}

function childAt<Item>(children: readonly (Branch<Item> | undefined)[], tag: number): Branch<Item> | undefined {
  return tag < children.length ? children[tag] : undefined;
}

function setChild<Item>(children: (Branch<Item> | undefined)[], tag: number, child: Branch<Item>): Branch<Item> {
  while (children.length <= tag) children.push(undefined);
  children[tag] = child;
  return child;
}

class Branch<Item> {
  /** The operand to read next, or `undefined` at a leaf. */
  readonly next: Demand | undefined;
  readonly items: readonly Item[];
  /** By tag. */
  readonly children: (Branch<Item> | undefined)[] = [];
  private readonly rows: readonly Row<Item>[];
  /** The child for all the tags that no row names. */
  private otherwise: Branch<Item> | undefined = undefined;

  constructor(rows: readonly Row<Item>[]) {
    this.next = rows.find(({ demands }) => demands.length > 0)?.demands[0];
    this.items = this.next === undefined ? rows.map(({ item }) => item) : [];
    this.rows = this.next === undefined ? [] : rows;
  }

  /** Builds the child for a value with `tag`, which is read at `depth`. */
  grow(tag: number, depth: number): Branch<Item> {
    const { parent, index } = this.next!;
    const isAsked = (demand: Demand): boolean => demand.parent === parent && demand.index === index;
    const rows: Row<Item>[] = [];
    let isNamed = false;
    for (let i = 0; i < this.rows.length; i++) {
      const row = this.rows[i];
      const at = row.demands.findIndex(isAsked);
      if (at < 0) rows.push(row);
      else if (admits(row.demands[at].shape, tag)) {
        const { shape } = row.demands[at];
        isNamed ||= shape.tags !== undefined;
        rows.push({ item: row.item, demands: addOperands(row.demands.toSpliced(at, 1), shape, depth) });
      }
    }
    if (!isNamed) this.otherwise ??= new Branch(rows);
    return setChild(this.children, tag, isNamed ? new Branch(rows) : this.otherwise!);
  }
}

/** An index of patterns by their shapes. It keeps none of the values that it is asked about. */
export class DecisionTree<Item> {
  private readonly patternsFor: (rootTag: number) => readonly ShapedItem<Item>[];
  /** By the tag of the root. */
  private readonly roots: (Branch<Item> | undefined)[] = [];

  /** Takes the patterns, or a function that gives at least those which admit a root's tag, when that is first met. */
  constructor(patterns: readonly ShapedItem<Item>[] | ((rootTag: number) => readonly ShapedItem<Item>[])) {
    this.patternsFor = typeof patterns === "function" ? patterns : () => patterns;
  }

  /** The items whose shapes fit `node`, in the order of the patterns. `path` is scratch, which a hot caller reuses. */
  find<Node>(node: Node, reader: ShapeReader<Node>, path: Node[] = [node, node, node, node]): readonly Item[] {
    const rootTag = reader.tag(node);
    let branch = childAt(this.roots, rootTag) ?? this.plant(rootTag);
    path[0] = node;
    for (let depth = 1; branch.next !== undefined; depth++) {
      const value = reader.operand(path[branch.next.parent], branch.next.index);
      const tag = reader.tag(value);
      path[depth] = value;
      branch = childAt(branch.children, tag) ?? branch.grow(tag, depth);
    }
    return branch.items;
  }

  private plant(tag: number): Branch<Item> {
    const patterns = this.patternsFor(tag).filter(({ shape }) => admits(shape, tag));
    return setChild(
      this.roots,
      tag,
      new Branch(patterns.map(({ shape, item }) => ({ item, demands: addOperands([], shape, 0) }))),
    );
  }
}
