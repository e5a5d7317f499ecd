// Dead code elimination. Erasing an instruction may leave its operands unused, and a worklist follows those, so one
// sweep is enough. Cycles of dead phis stay, as they do under LLVM's pass of this name.
import { defineFunctionPass, type FunctionPass, type Instruction } from "@ordo/core";

function isDead(instruction: Instruction): boolean {
  return !instruction.hasUses && !instruction.hasSideEffects;
}

/** Removes instructions that have no uses and no effects. */
export const dce: FunctionPass = defineFunctionPass((fn, context) => {
  const worklist: Instruction[] = [];
  for (const instruction of fn.instructions) if (isDead(instruction)) worklist.push(instruction);
  let removed = 0;
  for (let instruction = worklist.pop(); instruction !== undefined; instruction = worklist.pop()) {
    if (instruction.block === null || !isDead(instruction)) continue;
    for (let i = 0; i < instruction.operandCount; i++) {
      const operand = instruction.operand(i);
      if (operand.isInstruction()) worklist.push(operand);
    }
    instruction.erase();
    removed++;
  }
  if (removed > 0) context.count("removed", removed);
});
