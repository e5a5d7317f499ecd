// Turns a function's blocks into WebAssembly's nested control flow, by a walk of the dominator tree.
//
// A block that one edge enters is written in the place of that edge. Any other is a follower of its dominator: it is
// written after a `block` that holds the dominator's code, so that a branch to it leaves that `block`. A block that is
// reached by leaving loops follows the outermost of them instead. A branch to a header goes round its `loop`.
import type { CodeBlock, CodeFunction } from "../function.ts";
import { Instruction, op } from "../instructions.ts";
import { type Loop, makeReducible } from "./loops.ts";
import { BLOCK, IF, Label, LOOP, Nesting } from "./nesting.ts";

const [END, RETURN, UNREACHABLE] = ["end", "return", "unreachable"].map(op);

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
  readonly nesting = new Nesting();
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
    fn.sortBlocks();
    skipEmptyBlocks(fn);
    this.loops = makeReducible(fn).innermost;
    this.within = fn.blocks.map(() => []);
    this.after = fn.blocks.map(() => []);
    this.placeFollowers(fn.blocks);
    this.pending.push(fn.blocks[0]);
    for (let next = this.pending.pop(); next !== undefined; next = this.pending.pop()) {
      if (next instanceof Label) this.nesting.close(next);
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
    this.exits[block.id] = new Label(BLOCK);
  }

  private open(label: Label): void {
    this.nesting.open(label);
    this.pending.push(label);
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
      this.turns[id] = new Label(LOOP);
      this.open(this.turns[id]);
    }
    this.openFollowers(this.within[id]);
    this.nesting.append(code);
    const labels = successors.map((target) => (target.id <= id ? this.turns : this.exits)[target.id]);
    const goTo = (index: number): void => {
      if (labels[index] === undefined) this.pending.push(successors[index]);
      else this.nesting.jump(labels[index]);
    };
    if (exit === "jump") goTo(0);
    else if (exit === "table") this.nesting.jumpByTable(labels as Label[]);
    else if (exit === "branch" && labels[0] === undefined && labels[1] === undefined) {
      goTo(1);
      this.open(new Label(IF));
      goTo(0);
    } else if (exit === "branch") {
      // The one that may need no branch goes second: that without a label, or else the nearer one ahead.
      const distance = (index: number): number => (successors[index].id - id - 1) >>> 0;
      const taken = labels[0] === undefined || (labels[1] !== undefined && distance(0) < distance(1)) ? 1 : 0;
      this.nesting.jumpIf(taken === 0, labels[taken]!);
      goTo(1 - taken);
    }
  }
}

/** The body of the function, without its last `end`. It may add a local. */
export function structure(fn: CodeFunction): Instruction[] {
  const code = new Structurer(fn).nesting.finish();
  // Control never reaches the end of the last label, but validation does not know that.
  if (code.at(-1)?.opcode === RETURN) code.pop();
  else if (code.at(-1)?.opcode === END && fn.signature.results.length > 0) code.push(new Instruction(UNREACHABLE));
  return code;
}
