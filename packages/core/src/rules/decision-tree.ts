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
    const rows: Row<Item>[] = [];
    let isNamed = false;
    for (const row of this.rows) {
      const demand = row.demands.find((each) => each.parent === parent && each.index === index);
      if (demand === undefined) rows.push(row);
      else if (demand.shape.tags?.includes(tag) ?? true) {
        isNamed ||= demand.shape.tags !== undefined;
        const below = demand.shape.operands.map((shape, operand) => ({ parent: depth, index: operand, shape }));
        rows.push({
          item: row.item,
          demands: [...row.demands, ...below].filter((each) => each !== demand && !isTrivial(each.shape)),
        });
      }
    }
    if (!isNamed) this.otherwise ??= new Branch(rows);
    while (this.children.length <= tag) this.children.push(undefined);
    this.children[tag] = isNamed ? new Branch(rows) : this.otherwise;
    return this.children[tag]!;
  }
}

/** An index of patterns by their shapes. It keeps none of the values that it is asked about. */
export class DecisionTree<Item> {
  private readonly root: Branch<Item>;

  constructor(patterns: readonly { readonly shape: Shape; readonly item: Item }[]) {
    this.root = new Branch(patterns.map(({ shape, item }) => ({ item, demands: [{ parent: -1, index: 0, shape }] })));
  }

  /** The items whose shapes fit `node`, in the order of the patterns. `path` is scratch, which a hot caller reuses. */
  find<Node>(node: Node, reader: ShapeReader<Node>, path: Node[] = []): readonly Item[] {
    let branch = this.root;
    for (let depth = 0; branch.next !== undefined; depth++) {
      const value = depth === 0 ? node : reader.operand(path[branch.next.parent], branch.next.index);
      const tag = reader.tag(value);
      const { children } = branch;
      path[depth] = value;
      branch = (tag < children.length ? children[tag] : undefined) ?? branch.grow(tag, depth);
    }
    return branch.items;
  }
}
