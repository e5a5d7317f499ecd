// Partial redundancy. A load or operation after a join, whose value is at hand on every edge into the join but at most
// one, is computed on that edge and becomes a phi. No path gets longer, and the code does not grow.
import { isSafeToSpeculate, simplifyInstruction } from "@ordo/analysis";
import {
  type Block,
  type DominatorTree,
  dominators,
  type Instruction,
  type LoadInstruction,
  type Statistics,
  type Value,
} from "@ordo/core";
import { addPhi, prepareToSpeculate, splitEdge } from "@ordo/transform";
import type { Numbering } from "./congruence.ts";
import { reconcile, valueAtEnd } from "./eliminate.ts";
import { operation } from "./expression.ts";
import type { Node } from "./graph.ts";
import type { Reading } from "./memory.ts";

const MAX_EDGES = 16;
const MAX_MERGES = 32;
const MAX_INSTRUCTIONS_PASSED = 200;
const MAX_ADDRESS_DEPTH = 4;

/** Whether `instruction` runs whenever `join`, which dominates it, is entered. */
function isAnticipated(instruction: Instruction, join: Block): boolean {
  let current = join.first;
  for (let steps = 0; current !== null && steps < MAX_INSTRUCTIONS_PASSED; steps++) {
    if (current === instruction) return true;
    if (current.mayThrow || !current.willReturn) return false;
    current = current.kind === "br" ? current.target.first : current.next;
  }
  return false;
}

class PartialRedundancy {
  private readonly numbering: Numbering;
  private readonly tree: DominatorTree;
  /** Instructions that belong on a critical edge. Splitting waits, so that the dominator tree stays valid. */
  private readonly onEdges: { readonly from: Block; readonly to: Block; readonly instruction: Instruction }[] = [];

  constructor(numbering: Numbering) {
    this.numbering = numbering;
    this.tree = numbering.graph.fn.analysis(dominators);
  }

  /** Replaces a load by a phi of what memory holds on the edges into its join. Returns whether it did. */
  hoistLoad(node: Node): boolean {
    const load = node.value as LoadInstruction;
    const reading = node.reading!;
    const { merge, incoming } = reading;
    const join = merge?.block;
    if (!join?.isAttached || join.predecessors.length < 2 || !this.tree.dominates(join, load.block)) return false;
    if (merge!.value !== undefined) return this.replace(node, merge!.value);
    const merges = new Set([reading]);
    const missing = join.predecessors.filter((from) => !this.isAtHand(incoming!.get(from)!, from, merges));
    if (missing.length > 1) return false;
    const [gap] = missing;
    let copy: Instruction | undefined;
    if (gap !== undefined) {
      if (!this.canInsert(gap, join) || !isAnticipated(load, join) || !this.canCompute(load.pointer, join, 0))
        return false;
      copy = this.insert(
        load.clone(() => this.compute(load.pointer, gap, join)),
        gap,
        join,
      );
    }
    for (const each of merges) each.merge!.value = addPhi(each.merge!.block!, load.type, load.name);
    for (const { merge, incoming } of merges) {
      const phi = merge!.value as Instruction & { kind: "phi" };
      for (const from of phi.block.predecessors) {
        const value = phi.block === join && from === gap ? copy! : this.contentsAtEnd(incoming!.get(from)!, from)!;
        if (value.kind === "load" && value !== copy) reconcile(value, load);
        phi.addIncoming(value, from);
      }
    }
    return this.replace(node, merge!.value!);
  }

  private contentsAtEnd(reading: Reading, block: Block): Value | undefined {
    if (reading.merge?.value !== undefined) return reading.merge.value;
    const leader = this.numbering.contents.classOf(reading);
    return leader && valueAtEnd(leader, block, this.tree);
  }

  /** Whether the contents are at hand at the end of `block`, given phis for `merges`, to which it may add. */
  private isAtHand(reading: Reading, block: Block, merges: Set<Reading>): boolean {
    if (merges.has(reading) || this.contentsAtEnd(reading, block) !== undefined) return true;
    const join = reading.merge?.block;
    if (!join?.isAttached || merges.size >= MAX_MERGES || !this.tree.dominates(join, block)) return false;
    const earlier = merges.size;
    merges.add(reading);
    if (join.predecessors.every((from) => this.isAtHand(reading.incoming!.get(from)!, from, merges))) return true;
    for (const assumed of [...merges].slice(earlier)) merges.delete(assumed);
    return false;
  }

  /** Whether an address is available before the join, or is a few pure steps from values that are. */
  private canCompute(value: Value, join: Block, depth: number): boolean {
    if (!value.isInstruction() || this.tree.isAvailableAt(value, join.first!)) return true;
    if (depth >= MAX_ADDRESS_DEPTH || !value.isPure || !isSafeToSpeculate(value)) return false;
    return value.operands.every((operand) => this.canCompute(operand, join, depth + 1));
  }

  private compute(value: Value, block: Block, join: Block): Value {
    if (!value.isInstruction() || this.tree.isAvailableAt(value, join.first!)) return value;
    const copy = value.clone((operand) => this.compute(operand, block, join));
    prepareToSpeculate(copy);
    copy.moveBefore(block.terminator);
    return copy;
  }

  /** Replaces an operation by a phi of its values on the edges into its block. Returns whether it did. */
  hoistOperation(node: Node): boolean {
    const instruction = node.value as Instruction;
    const { block, kind } = instruction;
    const { predecessors } = block;
    // A comparison or an address costs nothing where it is used, but would hold a register as a phi.
    if (predecessors.length < 2 || predecessors.length > MAX_EDGES || !instruction.isPure) return false;
    if (kind === "icmp" || kind === "fcmp" || kind === "getelementptr" || kind === "freeze" || !instruction.hasUses)
      return false;
    const { operands } = instruction;
    if (operands.some((operand) => operand.isInstruction() && operand.block === block && operand.kind !== "phi"))
      return false;
    if (predecessors.some((from) => this.tree.dominates(block, from))) return false;

    const translate = (operand: Value, from: Block): Value =>
      operand.kind === "phi" && operand.block === block ? operand.incomingFor(from) : operand;
    const values = predecessors.map((from) =>
      this.operationAtEnd(
        instruction,
        operands.map((operand) => translate(operand, from)),
        from,
      ),
    );
    const gap = values.indexOf(undefined);
    if (gap !== values.lastIndexOf(undefined)) return false;
    if (gap >= 0) {
      const from = predecessors[gap];
      const savesWork = values.some((value) => value?.kind === kind);
      if (!savesWork || from.successors.length > 1 || !this.canInsert(from, block)) return false;
      if (!isSafeToSpeculate(instruction) && !isAnticipated(instruction, block)) return false;
      values[gap] = this.insert(
        instruction.clone((operand) => translate(operand, from)),
        from,
        block,
      );
    }
    const phi = addPhi(block, instruction.type, instruction.name);
    values.forEach((value, i) => {
      reconcile(value!, instruction);
      phi.addIncoming(value!, predecessors[i]);
    });
    return this.replace(node, phi);
  }

  private operationAtEnd(instruction: Instruction, operands: Value[], block: Block): Value | undefined {
    const { graph, table, facts } = this.numbering;
    if (operands.some((operand) => !this.tree.isAvailableAt(operand, block.terminator))) return undefined;
    const simpler = simplifyInstruction(instruction, facts, operands);
    if (simpler !== undefined) return simpler;
    const classes = operands.map((operand) => graph.nodeOf(operand).leader);
    const leader = classes.includes(undefined) ? undefined : table.find(operation(instruction, classes as Node[]));
    return leader && valueAtEnd(leader, block, this.tree);
  }

  private canInsert(from: Block, to: Block): boolean {
    const { kind, successors } = from.terminator;
    if (kind === "br") return true;
    // Splitting the edge of a loop's latch would cost a jump in every iteration.
    return kind === "condbr" && successors[0] !== successors[1] && !this.tree.dominates(to, from);
  }

  private insert(instruction: Instruction, from: Block, to: Block): Instruction {
    instruction.moveBefore(from.terminator);
    if (from.successors.length > 1) this.onEdges.push({ from, to, instruction });
    return instruction;
  }

  private replace(node: Node, value: Value): true {
    (node.value as Instruction).replaceWith(value);
    this.numbering.graph.rename(node, value);
    return true;
  }

  splitEdges(): void {
    const made = new Set<Block>();
    for (const { from, to, instruction } of this.onEdges) {
      const block = from.successors.includes(to)
        ? splitEdge(from, to)!
        : from.successors.find((each) => made.has(each) && each.successors[0] === to)!;
      made.add(block);
      instruction.moveBefore(block.terminator);
    }
  }
}

/** Removes the partial redundancies among the loads and operations that elimination left. */
export function removePartialRedundancies(
  numbering: Numbering,
  remaining: readonly Node[],
  statistics: Statistics,
): void {
  const pass = new PartialRedundancy(numbering);
  for (const node of remaining) {
    if (node.role === "load" ? pass.hoistLoad(node) : pass.hoistOperation(node)) {
      statistics.count(node.role === "load" ? "loads-merged" : "values-merged");
    }
  }
  pass.splitEdges();
}
