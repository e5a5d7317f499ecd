// Turning `llvm.expect` into weights on the branches and selects that its result decides.
import {
  type Block,
  type CallInstruction,
  type Constant,
  defineFunctionPass,
  type FunctionPass,
  floatToNumber,
  foldInstruction,
  type Instruction,
} from "@ordo/core";
import { setBranchWeights } from "@ordo/transform";

const LIKELY_WEIGHT = 2000;
const MAX_STEPS = 16;

function weightsFor(call: CallInstruction, count: number, likely: number): number[] {
  const given = call.argumentCount > 2 ? call.operand(2) : undefined;
  const probability = given?.kind === "float" ? floatToNumber(given.type.format, given.bits) : undefined;
  const weights = new Array(count).fill(
    probability === undefined ? 1 : ((1 - probability) / (count - 1)) * 2 ** 30 + 1,
  );
  weights[likely] = probability === undefined ? LIKELY_WEIGHT : probability * 2 ** 30 + 1;
  return weights;
}

/** Follows the expected value through the casts and compares that use it, to whatever it decides. */
function weighUsers(call: CallInstruction, expected: Constant): void {
  const pending: (readonly [Instruction, Constant])[] = [[call, expected]];
  for (const [value, constant] of pending) {
    for (const { user, index } of value.uses) {
      if (constant.kind === "int" && (user.kind === "condbr" || (user.kind === "select" && index === 0))) {
        setBranchWeights(user, weightsFor(call, 2, constant.small + 1));
      } else if (constant.kind === "int" && user.kind === "switch") {
        setBranchWeights(user, weightsFor(call, user.successors.length, user.cases.indexOf(constant) + 1));
      } else if (user.isPure && pending.length < MAX_STEPS) {
        const operands = user.operands.map((operand) => (operand === value ? constant : operand));
        const result = operands.every((operand) => operand.isConstant())
          ? foldInstruction(user, operands, call.function.module.dataLayout)
          : undefined;
        if (result !== undefined) pending.push([user, result]);
      }
    }
  }
}

/** Replaces `llvm.expect` by branch weights. */
export const lowerExpect: FunctionPass = defineFunctionPass((fn, context) => {
  for (let block: Block | null = fn.entry; block !== null; block = block.next) {
    for (let call = block.first; call !== null; call = call.next) {
      if (call.kind !== "call" || (call.intrinsic !== "expect" && call.intrinsic !== "expect.with.probability"))
        continue;
      const expected = call.operand(1);
      if (expected.kind === "int") weighUsers(call, expected);
      call.replaceWith(call.operand(0));
      context.count("lowered");
    }
  }
});
