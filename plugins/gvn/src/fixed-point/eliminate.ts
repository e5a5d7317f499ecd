// Replacing the members of each class by a member that dominates them. Blocks are visited in dominator order, so the
// only member that can dominate the current one is the last that was kept.
import { type Block, Builder, dominators, type Instruction, type Statistics, type Value } from "@ordo/core";
import { branchOnlyTo, removeUnreachableBlocks } from "@ordo/transform";
import { canExtract, extract } from "../coerce.ts";
import { reconcile } from "../equivalence.ts";
import type { Numbering } from "./congruence.ts";
import type { Node } from "./graph.ts";

/** Puts constants where an operand is known to be one, and removes the edges that are never taken. */
function applyConstants({ graph, equalities }: Numbering, statistics: Statistics): void {
  const decided: Block[] = [];
  for (const block of graph.tree.preorder) {
    if (graph.blockNode(block).leader === undefined) continue;
    for (let user = block.first; user !== null; user = user.next) {
      for (let i = 0; i < user.operandCount; i++) {
        const operand = user.operand(i);
        const leader = graph.knownClassOf(operand);
        if (leader === undefined || !((leader.negates ?? leader).facts ?? leader.facts ?? leader.value?.isConstant()))
          continue;
        const known = equalities.classAt(
          operand,
          user.kind === "phi" ? user.incomingBlocks[i].terminator : user,
        )?.value;
        // The result of a musttail call must be returned as it is.
        if (known?.isConstant() && !(operand.kind === "call" && operand.tail === "musttail")) user.setOperand(i, known);
      }
    }
    if (typeof graph.branchOf(block).exit === "object") decided.push(block);
  }
  if (decided.length === 0) return;
  statistics.count("branches-decided", decided.length);
  for (const block of decided) branchOnlyTo(block.terminator, graph.branchOf(block).exit as Block);
  removeUnreachableBlocks(graph.fn);
}

/** The part of a store that a load reads, taken from the stored value. */
function forwardedPart({ contents }: Numbering, { reading, value }: Node): Value | undefined {
  const { state } = reading!;
  if (!("kind" in state) || state.kind !== "store" || !canExtract(state.value.type, value!.type)) return undefined;
  const offset = contents.offsetInWrite(reading!);
  return offset === undefined
    ? undefined
    : extract(new Builder(value as Instruction), state.value, offset, value!.type);
}

/** Eliminates what is fully redundant. */
export function eliminate(numbering: Numbering, statistics: Statistics): void {
  const { graph } = numbering;
  applyConstants(numbering, statistics);
  const tree = graph.fn.analysis(dominators);
  const eliminated = { values: 0, loads: 0 };
  for (const block of tree.preorder) {
    for (const instruction of block) {
      if (instruction.type.kind === "void") continue;
      const node = graph.nodeOf(instruction);
      const { leader } = node;
      if (leader === undefined) continue;
      const last = leader.survivor;
      let replacement: Value | undefined =
        leader.value !== undefined && !leader.value.isInstruction() ? leader.value : undefined;
      if (last !== undefined && tree.isAvailableAt(last, instruction)) replacement ??= last;
      if (replacement === undefined) {
        replacement = node.role === "load" ? forwardedPart(numbering, node) : undefined;
        leader.survivor = replacement ?? instruction;
        if (replacement === undefined) continue;
        node.value = replacement;
      } else if (!instruction.operands.includes(replacement)) reconcile(replacement, instruction);
      instruction.replaceWith(replacement);
      eliminated[node.role === "load" ? "loads" : "values"]++;
    }
  }
  if (eliminated.values > 0) statistics.count("values-eliminated", eliminated.values);
  if (eliminated.loads > 0) statistics.count("loads-eliminated", eliminated.loads);
}
