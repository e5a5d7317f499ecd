// The graph that is numbered. Besides the SSA edges it has an edge from each branch to the blocks and phis that it
// controls, from each block to its instructions, and from each store to the loads that may see it, so that values,
// reachability and memory are one fixed point.
import { type DataFlowNode, type MemorySsa, visitingOrder } from "@ordo/analysis";
import {
  type Block,
  BlockMap,
  type DominatorTree,
  type Instruction,
  type IrFunction,
  type Value,
  ValueMap,
} from "@ordo/core";
import { isRepeatable } from "../equivalence.ts";
import type { Fact } from "./equalities.ts";
import type { Reading } from "./memory.ts";

/** What a node stands for. A `fixed` node is a constant, an argument, or a value that equals no other. */
export type Role = "fixed" | "block" | "branch" | "assume" | "phi" | "operation" | "load" | "merge";

/** A node of the graph. The first node of a congruence class is its leader, and stands for the class. */
export class Node implements DataFlowNode<Node> {
  readonly role: Role;
  /** Unique in the graph, and fixed from the start. */
  readonly id: number;
  /** The position in the visiting order; -1 for a node that is never visited. */
  index = -1;
  readonly inputs: Node[] = [];
  companion: Node | undefined = undefined;
  /** What it stands for in the IR. The contents of memory have no value there. */
  value: Value | undefined;
  /** `undefined` for constants and arguments. */
  readonly block: Block | undefined;
  /** The leader of its class; `undefined` while it is assumed never to run, and so to equal anything. */
  leader: Node | undefined = undefined;
  /** For a branch: where it can go. */
  exit: Block | "anywhere" | undefined = undefined;
  /** For a load or a merge: the memory that it reads. */
  reading: Reading | undefined = undefined;
  /** For a leader: the class whose negation this one is. */
  negates: Node | undefined = undefined;
  /** For a leader: what the class is known to equal in parts of the function. */
  facts: Map<Block, Fact> | undefined = undefined;
  /** For a leader: the member that elimination kept last. */
  survivor: Value | undefined = undefined;

  constructor(role: Role, id: number, value: Value | undefined, block: Block | undefined) {
    this.role = role;
    this.id = id;
    this.value = value;
    this.block = block;
    if (role === "fixed") this.leader = this;
  }
}

function roleOf(instruction: Instruction): Role {
  if (instruction.isPure || isRepeatable(instruction)) return "operation";
  if (instruction.isTerminator()) return "branch";
  if (instruction.kind === "call" && instruction.intrinsic === "assume") return "assume";
  if (instruction.kind === "load" && instruction.isSimple) return "load";
  return instruction.kind === "phi" ? "phi" : "fixed";
}

/** The nodes of one function. */
export class Graph {
  readonly fn: IrFunction;
  readonly tree: DominatorTree;
  readonly memory: MemorySsa;
  readonly loads: Node[] = [];
  /** Each block's own node, then those of its instructions that are visited, ending with its branch. */
  private readonly rows: BlockMap<Node[]>;
  private readonly merges: BlockMap<Node[]>;
  private readonly locals: ValueMap<Node>;
  private readonly constants = new Map<Value, Node>();
  private count = 0;

  constructor(fn: IrFunction, tree: DominatorTree, memory: MemorySsa, sortsPhis: boolean) {
    this.fn = fn;
    this.tree = tree;
    this.memory = memory;
    this.rows = new BlockMap(fn);
    this.merges = new BlockMap(fn);
    this.locals = new ValueMap(fn);
    for (const block of tree.preorder) {
      const row = [this.add("block", undefined, block)];
      for (const instruction of sortsPhis ? visitingOrder(block) : [...block]) {
        const role = roleOf(instruction);
        if (role === "fixed") continue;
        const node = this.add(role, instruction, block);
        row.push(node);
        if (role === "load") this.loads.push(node);
        // An invoke's result is a value of its own, apart from its branch.
        if (role !== "branch") this.locals.set(instruction, node);
      }
      this.rows.set(block, row);
    }
  }

  add(role: Role, value: Value | undefined, block: Block | undefined): Node {
    const node = new Node(role, this.count++, value, block);
    if (role === "merge" && this.merges.get(block!)?.push(node) === undefined) this.merges.set(block!, [node]);
    return node;
  }

  nodeOf(value: Value): Node {
    let node = value.id < 0 ? this.constants.get(value) : this.locals.get(value);
    if (node !== undefined) return node;
    node = this.add("fixed", value, value.isInstruction() ? value.block : undefined);
    if (value.id < 0) this.constants.set(value, node);
    else this.locals.set(value, node);
    return node;
  }

  /** The class of a value, if anything has been said of it. */
  knownClassOf(value: Value): Node | undefined {
    return this.locals.get(value)?.leader;
  }

  /** The node that says whether the block is reached. */
  blockNode(block: Block): Node {
    return this.rows.get(block)![0];
  }

  branchOf(block: Block): Node {
    const row = this.rows.get(block)!;
    return row[row.length - 1];
  }

  /** Makes `node` depend on a value, unless nothing about that can change. */
  dependOn(node: Node, value: Value): void {
    const input = this.locals.get(value);
    if (input !== undefined && input.role !== "fixed") node.inputs.push(input);
  }

  /** Adds the edges other than those of memory, and returns the nodes in visiting order. */
  connect(): Node[] {
    for (const block of this.tree.preorder) {
      const row = this.rows.get(block)!;
      // A block cannot be first reached along an edge from a block that it dominates.
      for (const from of block.predecessors)
        if (!this.tree.dominates(block, from)) row[0].inputs.push(this.branchOf(from));
      let guard = row[0];
      for (let i = 1; i < row.length; i++) {
        const node = row[i];
        const instruction = node.value as Instruction;
        node.inputs.push(guard);
        if (
          node.role === "branch" ? instruction.kind === "condbr" || instruction.kind === "switch" : node.role !== "load"
        ) {
          for (let j = 0; j < instruction.operandCount; j++) this.dependOn(node, instruction.operand(j));
        }
        if (node.role === "phi") for (const from of block.predecessors) node.inputs.push(this.branchOf(from));
        if (node.role === "assume") guard = node;
      }
    }
    const nodes: Node[] = [];
    const list = (node: Node): void => {
      node.index = nodes.push(node) - 1;
    };
    for (const block of this.tree.preorder) {
      const row = this.rows.get(block)!;
      const firstPhi = nodes.length + 1;
      let next = 0;
      while (next === 0 || row[next].role === "phi") list(row[next++]);
      this.merges.get(block)?.forEach(list);
      // Two counters of a loop are equal only if both are guessed in the same rounds.
      if (row[0].inputs.length < block.predecessors.length) {
        for (let i = firstPhi; i < nodes.length; i++) nodes[i].companion = nodes[i + 1] ?? nodes[firstPhi];
      }
      while (next < row.length) list(row[next++]);
    }
    return nodes;
  }

  /** Whether the edge is assumed to be taken. */
  isLive(from: Block, to: Block): boolean {
    const { exit } = this.branchOf(from);
    return exit === "anywhere" || exit === to;
  }

  /** Whether the node has a value in the IR that may be used at `position`. */
  isAvailableAt({ value }: Node, position: Instruction): boolean {
    return value !== undefined && this.tree.isAvailableAt(value, position);
  }
}
