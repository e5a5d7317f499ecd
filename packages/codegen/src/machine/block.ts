// A machine block ends with any number of conditional branches and then one jump, indirect jump or exit. Only layout,
// which comes last, drops the jumps that fall through. In place of phis, blocks have parameters and edges arguments.
import type { Block } from "@ordo/core";
import type { MachineLoop } from "../layout/loop-nest.ts";
import type { JumpTable } from "./address.ts";
import type { MachineInstruction } from "./instruction.ts";
import { OpcodeTrait } from "./opcode.ts";
import type { Register } from "./register.ts";

/**
 * How control crosses an edge. A `branch` names its target, in an instruction or a jump table, and can be redirected.
 * The other two cannot: `computed` is an edge of `indirectbr`, and `unwind` leaves from a call to its landing pad.
 */
export type EdgeKind = "branch" | "computed" | "unwind";

/** The way from one block to another. Two blocks have at most one between them. */
export interface Edge {
  source: MachineBlock;
  target: MachineBlock;
  readonly kind: EdgeKind;
  /** Its likelihood relative to the other edges of its source; 0 on all of them if nothing is known. */
  weight: number;
  /** Estimated traversals for each run of the function. */
  frequency: number;
  /** One virtual register for each parameter of the target. */
  arguments: Register[];
}

const NO_BLOCKS: readonly Block[] = [];

/** @internal Most lists hold one or two edges, and `push` would reserve room for seventeen. */
export function withEdge(edges: Edge[], edge: Edge): Edge[] {
  if (edges.length < 2) return edges.length === 0 ? [edge] : [edges[0], edge];
  edges.push(edge);
  return edges;
}

/** A list of machine instructions with one entry. Make one with `MachineFunction.addBlock`. */
export class MachineBlock {
  readonly kind = "block";
  /** Unique among the function's blocks and labels. */
  readonly id: number;
  /** The IR block that it begins, if any. It holds a pad's `landingpad`. */
  readonly source: Block | null;
  first: MachineInstruction | null = null;
  last: MachineInstruction | null = null;
  parameters: Register[] = [];
  successors: Edge[] = [];
  predecessors: Edge[] = [];
  /** The table that its indirect jump goes through. */
  jumpTable: JumpTable | null = null;
  /** Estimated runs for each run of the function. */
  frequency = 1;
  /** Whether the stack frame exists in the block, or the prologue at its top builds it. */
  frameState: "present" | "builds" | "absent" = "present";
  /** The IR blocks whose `blockaddress` is the address of this one. */
  addresses: readonly Block[] = NO_BLOCKS;
  /** In bytes. */
  alignment = 1;
  /** @internal In the latest `LoopNest`: its index, or -1 if it is unreachable; and the innermost loop around it. */
  position = -1;
  /** @internal */
  loop: MachineLoop | null = null;

  /** @internal */
  constructor(id: number, source: Block | null) {
    this.id = id;
    this.source = source;
    if (source?.isAddressTaken) this.addresses = [source];
  }

  /** The first of the instructions that end it; `null` if it only falls through. */
  get firstTerminator(): MachineInstruction | null {
    let first: MachineInstruction | null = null;
    for (let at = this.last; at?.has(OpcodeTrait.Terminator); at = at.previous) first = at;
    return first;
  }

  /** Adds an edge to `target`, which must not be a successor yet. */
  addEdge(target: MachineBlock, weight = 0, kind: EdgeKind = "branch"): Edge {
    const edge: Edge = { source: this, target, kind, weight, frequency: 0.5, arguments: [] };
    this.successors = withEdge(this.successors, edge);
    target.predecessors = withEdge(target.predecessors, edge);
    return edge;
  }

  /** Changes the blocks that its branches and its jump table name. The edges are left to the caller. */
  retarget(map: (target: MachineBlock) => MachineBlock): void {
    for (let at = this.last; at?.has(OpcodeTrait.Terminator); at = at.previous) {
      if (at.target?.kind === "block") at.target = map(at.target);
    }
    const targets = this.jumpTable?.targets;
    if (targets) for (let i = 0; i < targets.length; i++) targets[i] = map(targets[i]);
  }

  /** Places an instruction that is in no block before `position`, or at the end. */
  insert(instruction: MachineInstruction, position: MachineInstruction | null = null): void {
    const previous = position === null ? this.last : position.previous;
    instruction.previous = previous;
    instruction.next = position;
    if (previous === null) this.first = instruction;
    else previous.next = instruction;
    if (position === null) this.last = instruction;
    else position.previous = instruction;
  }

  /** Takes an instruction out. Its `next` and `previous` still lead on. */
  remove(instruction: MachineInstruction): void {
    const { previous, next } = instruction;
    if (previous === null) this.first = next;
    else previous.next = next;
    if (next === null) this.last = previous;
    else next.previous = previous;
  }
}
