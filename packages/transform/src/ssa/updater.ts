// Rebuilding SSA form for one variable that has several definitions.
//
// A query walks back from its block to the definitions, and supposes a phi in every block on the way. A supposed phi
// whose inputs, itself aside, are all one thing is that thing; repeating this leaves the fewest phis that a reducible
// graph allows (Aycock and Horspool). Only those are made. The work is in proportion to the variable's live range.
import { type Block, constants, type Instruction, type Type, type Use, type Value } from "@ordo/core";
import { addPhi } from "../cfg/split.ts";

/** What the variable holds at the start of a block, or a definition. */
interface Node {
  readonly block: Block;
  readonly inputs: Node[];
  value: Value | undefined;
  /** The node that this one turned out to equal. */
  same: Node | undefined;
}

function resolve(node: Node): Node {
  let root = node;
  while (root.same !== undefined) root = root.same;
  for (let current = node; current.same !== undefined; ) {
    const next: Node = current.same;
    current.same = root;
    current = next;
  }
  return root;
}

/** The one input that a supposed phi has apart from itself; the phi itself if it has none, and nothing if several. */
function soleInput(node: Node): Node | undefined {
  let sole = node;
  for (const input of node.inputs) {
    const root = resolve(input);
    if (root === node || root === sole || (root.value !== undefined && root.value === sole.value)) continue;
    if (sole !== node) return undefined;
    sole = root;
  }
  return sole;
}

/** Finds the value of one variable at any point, adding the phis that it needs. Define first, then ask. */
export class SsaUpdater {
  private readonly atEnd = new Map<Block, Node>();
  private readonly atStart = new Map<Block, Node>();
  private readonly type: Type;
  private readonly name: string;

  /** New phis get the type and the name. */
  constructor(type: Type, name = "") {
    this.type = type;
    this.name = name;
  }

  /** Says that the variable holds `value` at the end of `block`. */
  define(block: Block, value: Value): void {
    this.atEnd.set(block, { block, inputs: [], value, same: undefined });
  }

  /** The value at the end of a block. It is poison where no definition reaches. */
  valueAtEnd(block: Block): Value {
    return this.atEnd.get(block)?.value ?? this.valueAtStart(block);
  }

  /** The value on entry to a block, before any definition in it. */
  valueAtStart(block: Block): Value {
    if (!this.atStart.has(block)) this.materialize(this.minimize(this.explore(block)));
    return resolve(this.atStart.get(block)!).value!;
  }

  /** Makes a use see the value that reaches it. One that is no phi's sees the value on entry to its block. */
  rewriteUse(use: Use): void {
    const { user } = use;
    use.set(user.kind === "phi" ? this.valueAtEnd(user.incomingBlocks[use.index]) : this.valueAtStart(user.block));
  }

  /** Supposes phis from `start` back to what is known, and lists them with inputs before their users where it can. */
  private explore(start: Block): Node[] {
    const order: Node[] = [];
    const path = [this.suppose(start)];
    while (path.length > 0) {
      const node = path[path.length - 1];
      const predecessor = node.block.predecessors.at(node.inputs.length);
      if (predecessor === undefined) {
        order.push(path.pop()!);
        continue;
      }
      const known = this.atEnd.get(predecessor) ?? this.atStart.get(predecessor);
      const input = known ?? this.suppose(predecessor);
      node.inputs.push(input);
      if (known === undefined) path.push(input);
    }
    return order;
  }

  private suppose(block: Block): Node {
    const node: Node = { block, inputs: [], value: undefined, same: undefined };
    this.atStart.set(block, node);
    return node;
  }

  private minimize(supposed: Node[]): Node[] {
    let remaining = supposed;
    for (let before = Infinity; remaining.length < before; ) {
      before = remaining.length;
      remaining = remaining.filter((node) => {
        const sole = soleInput(node);
        if (sole === node) node.value = constants.poison(this.type);
        else node.same = sole;
        return sole === undefined;
      });
    }
    return remaining;
  }

  private materialize(nodes: readonly Node[]): void {
    const phis = nodes.map((node) => addPhi(node.block, this.type, this.name));
    for (let i = 0; i < nodes.length; i++) nodes[i].value = phis[i];
    for (let i = 0; i < nodes.length; i++) {
      const { inputs, block } = nodes[i];
      for (let edge = 0; edge < inputs.length; edge++)
        phis[i].addIncoming(resolve(inputs[edge]).value!, block.predecessors[edge]);
    }
  }
}

/**
 * Repairs the uses of `original` outside its block, now that each of `copies` gives the same variable another value
 * at the end of another block.
 */
export function repairUses(original: Instruction, copies: readonly (readonly [Block, Value])[]): void {
  let outside: Use[] | undefined;
  for (let use = original.firstUse; use !== null; use = use.next) {
    const { user } = use;
    if ((user.kind === "phi" ? user.incomingBlocks[use.index] : user.block) === original.block) continue;
    outside ??= [];
    outside.push(use);
  }
  if (outside === undefined) return;
  const updater = new SsaUpdater(original.type, original.name);
  updater.define(original.block, original);
  for (const [block, value] of copies) updater.define(block, value);
  for (const use of outside) updater.rewriteUse(use);
}
