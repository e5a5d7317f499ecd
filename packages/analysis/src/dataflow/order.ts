// The order in which data-flow problems visit a function: blocks in preorder of the dominator tree with siblings in
// reverse postorder, and in each block every instruction after those that feed it, phis included.
import type { Block, Instruction, PhiInstruction } from "@ordo/core";

/**
 * The instructions of a block in visiting order. A phi follows the phis of the same block that feed it, unless they
 * form a cycle, so the order does not depend on how the block lists them. Blocks go in `DominatorTree.preorder`.
 */
export function visitingOrder(block: Block): Instruction[] {
  const order: Instruction[] = [];
  const feeds = (phi: PhiInstruction, index: number): PhiInstruction | undefined => {
    const input = phi.operand(index);
    return input.kind === "phi" && input.block === block ? input : undefined;
  };
  let met: Set<Instruction> | undefined;
  for (let instruction = block.first; instruction !== null; instruction = instruction.next) {
    if (instruction.kind !== "phi" || block.first!.next!.kind !== "phi") {
      order.push(instruction);
      continue;
    }
    met ??= new Set();
    if (met.has(instruction)) continue;
    met.add(instruction);
    for (const path = [{ phi: instruction, next: 0 }]; path.length > 0; ) {
      const top = path[path.length - 1];
      if (top.next === top.phi.operandCount) {
        order.push(path.pop()!.phi);
        continue;
      }
      const phi = feeds(top.phi, top.next++);
      if (phi === undefined || met.has(phi)) continue;
      met.add(phi);
      path.push({ phi, next: 0 });
    }
  }
  return order;
}
