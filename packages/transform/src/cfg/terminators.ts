// Replacing a terminator by a simpler one. The phis of the blocks that lose an edge lose their entries for it.
import {
  type Block,
  Builder,
  type Call,
  type CallInstruction,
  type CallOptions,
  constants,
  type Instruction,
  type InvokeInstruction,
  MetadataNode,
  type Terminator,
  types,
  type Value,
} from "@ordo/core";
import { eraseIfDead } from "./dead-code.ts";

/** Replaces a terminator other than a call by a branch to one of its targets, erasing a condition that dies. */
export function branchOnlyTo(terminator: Terminator, target: Block): void {
  const { block, successors } = terminator;
  const kept = successors.indexOf(target);
  for (let i = 0; i < successors.length; i++) if (i !== kept) successors[i].removePhiEntries(block);
  const condition = terminator.operandCount > 0 ? terminator.operand(0) : undefined;
  terminator.erase();
  const branch = kept < 0 ? new Builder(block).unreachable() : new Builder(block).br(target);
  branch.location = terminator.location;
  if (kept >= 0) branch.setMetadata("llvm.loop", terminator.getMetadata("llvm.loop"));
  if (condition !== undefined) eraseIfDead(condition);
}

/** Where a branch or switch goes when its condition has the given value, if that decides it. */
export function chosenSuccessor(terminator: Terminator, condition: Value): Block | undefined {
  if (terminator.kind === "indirectbr") return condition.kind === "blockaddress" ? condition.block : undefined;
  if (terminator.kind !== "condbr" && terminator.kind !== "switch") return undefined;
  if (condition.kind === "undef" || condition.kind === "poison") return terminator.successors.at(-1);
  if (condition.kind !== "int") return undefined;
  return terminator.successors[
    terminator.kind === "switch" ? terminator.cases.indexOf(condition) + 1 : condition.small + 1
  ];
}

/** Turns a terminator that can go only one way into a branch. Returns whether it did. */
export function foldTerminator(block: Block): boolean {
  const { terminator } = block;
  const { kind, successors } = terminator;
  if (kind !== "condbr" && kind !== "switch" && kind !== "indirectbr") return false;
  const condition = terminator.operand(0);
  let target = condition.isConstant() ? chosenSuccessor(terminator, condition) : undefined;
  if (target === undefined && successors.length > 0) {
    for (let i = 1; i < successors.length; i++) if (successors[i] !== successors[0]) return false;
    target = successors[0];
  }
  if (target !== undefined) branchOnlyTo(terminator, target);
  return target !== undefined;
}

/** Erases `first` and the rest of its block, which then ends in `unreachable`. */
export function truncateBlock(first: Instruction): void {
  const { block } = first;
  for (const successor of block.successors) successor.removePhiEntries(block);
  while (first.isAttached) {
    const last = block.last!;
    if (last.hasUses) last.replaceAllUsesWith(constants.poison(last.type));
    last.erase();
  }
  new Builder(block).unreachable().location = first.location;
}

/** What a new call needs in order to do as `call` does. */
export function optionsOfCall(call: Call): CallOptions {
  const { functionType: type, attributes, callingConvention, bundles, flags } = call;
  return { type, attributes, callingConvention, bundles, flags };
}

/** Replaces an invoke that cannot unwind by a call and a branch. */
export function invokeToCall(invoke: InvokeInstruction): CallInstruction {
  const { block, normalTarget } = invoke;
  const call = new Builder(invoke).call(invoke.callee, invoke.arguments, optionsOfCall(invoke));
  call.name = invoke.name;
  call.attachments = invoke.attachments;
  call.setMetadata("prof", undefined);
  invoke.unwindTarget.removePhiEntries(block);
  invoke.replaceWith(call);
  new Builder(block).br(normalTarget).location = call.location;
  return call;
}

/** The relative frequency of each successor, if `!prof` gives them. */
export function branchWeights(instruction: Instruction): number[] | undefined {
  const node = instruction.getMetadata("prof");
  if (node?.get(0) !== "branch_weights") return undefined;
  const weights = node.operands.map((_, index) => node.number(index)).filter((weight) => weight !== undefined);
  return weights.length === (instruction.kind === "select" ? 2 : instruction.successors.length) ? weights : undefined;
}

/** Sets the weights of a terminator's successors or a select's arms, scaling them down to 32 bits if need be. */
export function setBranchWeights(instruction: Instruction, weights: readonly number[] | undefined): void {
  const scale = Math.max(1, (weights?.reduce((sum, weight) => sum + weight, 0) ?? 0) / 2 ** 31);
  const operands = weights?.map((weight) => constants.int(types.i32, Math.ceil(weight / scale)));
  instruction.setMetadata("prof", operands && new MetadataNode(["branch_weights", ...operands]));
}
