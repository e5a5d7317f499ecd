// `llvm.objectsize` and `llvm.is.constant` ask what the compiler knows, so their answers wait until it will learn no
// more. The code that an answer rules out must then go even at -O0: it may call functions that are defined nowhere.
import { simplifyInstruction, ValueFacts } from "@ordo/analysis";
import { type Block, type CallInstruction, constants, type Instruction, type IrFunction, type Value } from "@ordo/core";
import { removeUnreachableBlocks } from "../cfg/dead-code.ts";
import { foldTerminator } from "../cfg/terminators.ts";
import { finalObjectSize } from "./object-size.ts";

function answerIsConstant(call: CallInstruction): Value {
  const { kind } = call.operand(0);
  return constants.bool(kind === "int" || kind === "float" || kind === "null");
}

/** Sizes come first, as the tests are often about them. */
const ANSWERS = new Map([
  ["objectsize", finalObjectSize],
  ["is.constant", answerIsConstant],
]);

/** Replaces what simplifies among `pending` and then among its users. The terminators that it meets go to `branching`. */
function propagate(pending: Instruction[], facts: ValueFacts, branching: Set<Block>): void {
  for (let user = pending.pop(); user !== undefined; user = pending.pop()) {
    if (!user.isAttached) continue;
    if (user.isTerminator()) branching.add(user.block);
    const simpler = user.hasSideEffects ? undefined : simplifyInstruction(user, facts);
    if (simpler !== undefined && simpler !== user) replace(user, simpler, pending);
  }
}

function replace(instruction: Instruction, value: Value, pending: Instruction[]): void {
  for (const user of instruction.users) pending.push(user);
  instruction.replaceWith(value);
}

/** Gives every open `llvm.objectsize` and `llvm.is.constant` of a function its final answer. */
export function answerConstantQueries(fn: IrFunction): void {
  const queries: CallInstruction[] = [];
  for (const instruction of fn.instructions) {
    if (instruction.kind === "call" && ANSWERS.has(instruction.intrinsic)) queries.push(instruction);
  }
  if (queries.length === 0) return;
  // Only unreachable code has cycles without phis, for which no size could be computed.
  removeUnreachableBlocks(fn);
  const facts = new ValueFacts(fn);
  const branching = new Set<Block>();
  for (const [name, answer] of ANSWERS) {
    for (const query of queries) {
      if (query.intrinsic !== name || !query.isAttached) continue;
      const pending: Instruction[] = [];
      replace(query, answer(query), pending);
      propagate(pending, facts, branching);
    }
  }
  for (const block of branching) foldTerminator(block);
  removeUnreachableBlocks(fn);
}
