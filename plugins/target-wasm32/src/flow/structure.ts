// Turns a function's blocks into WebAssembly's nested control flow, by a walk of the dominator tree.
//
// A block that one edge enters is written in the place of that edge. Any other is a follower of its dominator: it is
// written after a `block` that holds the dominator's code, so that a branch to it leaves that `block`. A block that is
// reached by leaving loops follows the outermost of them instead. A branch to a header goes round its `loop`.
import type { CodeBlock, CodeFunction } from "../function.ts";
import { Instruction, OPCODES, type Opcode, op } from "../instructions.ts";
import { type Loop, makeReducible } from "./loops.ts";

const [BLOCK, LOOP, IF, END, BR, BR_IF, BR_TABLE] = "block loop if end br br_if br_table".split(" ").map(op);
const [EQZ, RETURN, UNREACHABLE] = ["i32.eqz", "return", "unreachable"].map(op);
/** How many `end`s are looked through for a branch that only goes where control would go anyway. */
const MAX_ENDS = 16;

// biome-ignore format: pairs
const OPPOSITES: Readonly<Record<string, string>> = {
  eq: "ne", ne: "eq", lt_s: "ge_s", ge_s: "lt_s", lt_u: "ge_u", ge_u: "lt_u", gt_s: "le_s", le_s: "gt_s", gt_u: "le_u", le_u: "gt_u",
};

/** A `block`, `loop` or `if`. */
interface Label {
  readonly opcode: Opcode;
  branches: number;
  /** How many others are around it, once it is written. */
  level: number;
}

type Item = Instruction | { readonly opcode: Opcode; readonly labels: readonly Label[] };

/** Leads each edge past the blocks that only jump. */
function skipEmptyBlocks({ blocks }: CodeFunction): void {
  const finals = new Map<CodeBlock, CodeBlock>();
  for (const block of blocks.toReversed()) {
    const [target] = block.successors;
    if (block.exit === "jump" && block.code.length === 0 && target !== block)
      finals.set(block, finals.get(target) ?? target);
  }
  for (const block of blocks) block.successors = block.successors.map((target) => finals.get(target) ?? target);
}

class Structurer {
  readonly items: Item[] = [];
  private readonly loops: readonly (Loop | undefined)[];
  /** By block id, in order: the followers that stand within a header's `loop`, and those that stand after it. */
  private readonly within: CodeBlock[][];
  private readonly after: CodeBlock[][];
  /** By block id: what a forward branch to a follower leaves, and what a backward branch goes round. */
  private readonly exits: (Label | undefined)[] = [];
  private readonly turns: (Label | undefined)[] = [];
  /** What is still to be written, last first: a block with all that it dominates, or the end of a label. */
  private readonly pending: (CodeBlock | Label)[] = [];

  constructor(fn: CodeFunction) {
    skipEmptyBlocks(fn);
    this.loops = makeReducible(fn).innermost;
    this.within = fn.blocks.map(() => []);
    this.after = fn.blocks.map(() => []);
    this.placeFollowers(fn.blocks);
    this.pending.push(fn.blocks[0]);
    for (let next = this.pending.pop(); next !== undefined; next = this.pending.pop()) {
      if ("branches" in next) this.close(next);
      else this.write(next);
    }
  }

  private placeFollowers(blocks: readonly CodeBlock[]): void {
    const dominators = new Int32Array(blocks.length).fill(-1);
    const needsLabel = new Uint8Array(blocks.length);
    for (const block of blocks) {
      const { id } = block;
      if (id > 0) this.place(block, blocks[dominators[id]], needsLabel[id] === 1);
      for (const { id: target } of block.successors) {
        if (target <= id) continue;
        let [a, b] = [id, dominators[target]];
        if (b >= 0 || block.exit === "table") needsLabel[target] = 1;
        while (b >= 0 && a !== b) {
          if (a > b) a = dominators[a];
          else b = dominators[b];
        }
        dominators[target] = a;
      }
    }
  }

  private place(block: CodeBlock, dominator: CodeBlock, needsLabel: boolean): void {
    let own = this.loops[block.id];
    if (own?.header === block) own = own.parent;
    let left: Loop | undefined;
    for (let loop = this.loops[dominator.id]; loop !== undefined && loop.depth > (own?.depth ?? 0); loop = loop.parent)
      left = loop;
    if (left !== undefined) this.after[left.header.id].push(block);
    else if (needsLabel) this.within[dominator.id].push(block);
    else return;
    this.exits[block.id] = { opcode: BLOCK, branches: 0, level: 0 };
  }

  private open(label: Label): void {
    this.items.push({ opcode: label.opcode, labels: [label] });
    this.pending.push(label);
  }

  private close(label: Label): void {
    const { items } = this;
    let index = items.length - 1;
    while (items[index].opcode === END && index > items.length - MAX_ENDS) index--;
    const last = items[index];
    if (label.opcode === BLOCK && last.opcode === BR && "labels" in last && last.labels[0] === label) {
      items.splice(index, 1);
      label.branches--;
    }
    items.push({ opcode: END, labels: [label] });
  }

  private openFollowers(followers: readonly CodeBlock[]): void {
    for (const follower of followers.toReversed()) {
      this.pending.push(follower);
      this.open(this.exits[follower.id]!);
    }
  }

  private write(block: CodeBlock): void {
    const { id, code, exit, successors } = block;
    this.openFollowers(this.after[id]);
    if (this.loops[block.id]?.header === block) {
      this.turns[id] = { opcode: LOOP, branches: 0, level: 0 };
      this.open(this.turns[id]);
    }
    this.openFollowers(this.within[id]);
    for (const instruction of code) this.items.push(instruction);
    const labels = successors.map((target) => (target.id <= id ? this.turns : this.exits)[target.id]);
    const goTo = (index: number): void => {
      if (labels[index] === undefined) this.pending.push(successors[index]);
      else this.branch(BR, [labels[index]]);
    };
    if (exit === "jump") goTo(0);
    else if (exit === "table") this.branch(BR_TABLE, labels as Label[]);
    else if (exit === "branch" && labels[0] === undefined && labels[1] === undefined) {
      goTo(1);
      this.open({ opcode: IF, branches: 1, level: 0 });
      goTo(0);
    } else if (exit === "branch") {
      // The one that may need no branch goes second: that without a label, or else the nearer one ahead.
      const distance = (index: number): number => (successors[index].id - id - 1) >>> 0;
      const taken = labels[0] === undefined || (labels[1] !== undefined && distance(0) < distance(1)) ? 1 : 0;
      if (taken === 1) this.negate();
      this.branch(BR_IF, [labels[taken]!]);
      goTo(1 - taken);
    }
  }

  private branch(opcode: Opcode, labels: readonly Label[]): void {
    for (const label of labels) label.branches++;
    this.items.push({ opcode, labels });
  }

  /** Makes the condition on top of the stack its opposite. */
  private negate(): void {
    const { items } = this;
    const { name } = items.at(-1)!.opcode;
    const opposite =
      name[0] === "i" || /^f..\.(?:eq|ne)$/.test(name)
        ? OPCODES.get(name.slice(0, 4) + OPPOSITES[name.slice(4)])
        : undefined;
    if (name === EQZ.name || opposite !== undefined) items.pop();
    if (name !== EQZ.name) items.push(new Instruction(opposite ?? EQZ));
  }
}

/** The body of the function, without its last `end`. It may add a local. */
export function structure(fn: CodeFunction): Instruction[] {
  const code: Instruction[] = [];
  let level = 0;
  for (const item of new Structurer(fn).items) {
    const { opcode } = item;
    if (!("labels" in item)) code.push(item);
    else if (opcode === BR_TABLE)
      code.push(Object.assign(new Instruction(opcode), { detail: item.labels.map((label) => level - label.level) }));
    else if (opcode === BR || opcode === BR_IF) code.push(new Instruction(opcode, level - item.labels[0].level));
    else if (item.labels[0].branches > 0) {
      if (opcode === END) level--;
      else item.labels[0].level = ++level;
      code.push(new Instruction(opcode));
    }
  }
  // Control never reaches the end of the last label, but validation does not know that.
  if (code.at(-1)?.opcode === RETURN) code.pop();
  else if (code.at(-1)?.opcode === END && fn.signature.results.length > 0) code.push(new Instruction(UNREACHABLE));
  return code;
}
