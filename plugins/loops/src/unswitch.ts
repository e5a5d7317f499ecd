// Unswitching moves a branch on an invariant condition out of its loop. If the branch leaves the loop before anything
// has happened, it simply moves to the preheader. Otherwise the loop is copied, one version for each outcome.
import { everyInstruction, isWellDefined, type Loop } from "@ordo/analysis";
import {
  type Block,
  Builder,
  type ConditionalBranchInstruction,
  constants,
  defineFunctionPass,
  type FunctionPass,
  type SwitchInstruction,
  type Value,
} from "@ordo/core";
import {
  branchOnlyTo,
  branchWeights,
  canCopyLoop,
  closeLoop,
  foldTerminator,
  setBranchWeights,
  splitBlock,
  versionLoop,
} from "@ordo/transform";
import { type Change, changeLoops, loopsOf } from "./rounds.ts";
import { isRealCall, loopSize, prefersSmallCode } from "./size.ts";

const MAX_ROUNDS = 4;
/** How many loops' worth of the size limit one function may grow by. */
const GROWTH_FACTOR = 4;

function isInvariantBranch({ terminator }: Block, loop: Loop): boolean {
  const { kind, successors } = terminator;
  // Each round takes one case of a switch.
  const isShortSwitch =
    kind === "switch" &&
    successors.length > 1 &&
    successors.length <= MAX_ROUNDS + 1 &&
    new Set(successors).size === successors.length;
  return (
    (kind === "condbr" || isShortSwitch) &&
    !terminator.operand(0).isConstant() &&
    loop.isInvariant(terminator.operand(0))
  );
}

/** An invariant branch out of the loop that every iteration reaches before it has any effect. */
function findTrivialBranch(loop: Loop): ConditionalBranchInstruction | undefined {
  let block = loop.header;
  while (block.terminator.kind === "br" && block.terminator.target.predecessors.length === 1)
    block = block.terminator.target;
  const { terminator } = block;
  if (terminator.kind !== "condbr" || !isInvariantBranch(block, loop) || !loop.isExiting(block)) return undefined;
  for (let instruction = loop.header.first!; instruction !== terminator; ) {
    if (instruction.kind !== "br" && instruction.hasSideEffects) return undefined;
    instruction = instruction.kind === "br" ? instruction.target.first! : instruction.next!;
  }
  return terminator;
}

/** Moves the branch to the preheader, unless its exit needs a value that the loop computes. */
function unswitchTrivially(loop: Loop, branch: ConditionalBranchInstruction): boolean {
  closeLoop(loop);
  const fork = loop.preheader!;
  const { block, condition, successors } = branch;
  const exit = successors.find((successor) => !loop.contains(successor))!;
  const onEntry = (value: Value): Value =>
    value.kind === "phi" && value.block === loop.header ? value.incomingFor(fork) : value;
  const phis = [...exit.phis];
  const values = phis.map((phi) => onEntry(phi.incomingFor(block)));
  if (!values.every((value) => loop.isInvariant(value))) return false;
  const preheader = splitBlock(fork.terminator, "loop.preheader");
  for (let i = 0; i < phis.length; i++) phis[i].addIncoming(values[i], fork);
  const jump = fork.terminator;
  const [ifTrue, ifFalse] = successors.map((successor) => (successor === exit ? exit : preheader));
  setBranchWeights(new Builder(jump).condBr(condition, ifTrue, ifFalse), branchWeights(branch));
  jump.erase();
  branchOnlyTo(branch, successors[successors[0] === exit ? 1 : 0]);
  return true;
}

function unswitchByCopying(loop: Loop, { condition }: ConditionalBranchInstruction): void {
  // The loop may never have reached the branch, so its condition may be poison.
  const defined = isWellDefined(condition) ? condition : new Builder(loop.preheader!.terminator).freeze(condition);
  const copy = versionLoop(loop, defined);
  const blocks = loop.blocks.flatMap((block) => [block, copy.block(block)]);
  const copies = new Set(blocks);
  for (const use of condition.uses) {
    if (copies.has(use.user.block)) use.set(constants.bool(loop.contains(use.user.block)));
  }
  for (const block of blocks) foldTerminator(block);
}

/** One version of the loop takes the first case, and the other has a switch without it. */
function unswitchFirstCase(loop: Loop, choice: SwitchInstruction): void {
  const { condition, cases, block } = choice;
  const builder = new Builder(loop.preheader!.terminator);
  const isFirst = builder.icmp("eq", condition, cases[0]);
  const copy = versionLoop(loop, isWellDefined(condition) ? isFirst : builder.freeze(isFirst));
  const rest = copy.block(block).terminator as SwitchInstruction;
  branchOnlyTo(choice, choice.successors[1]);
  rest.successors[1].removePhiEntries(rest.block);
  rest.removeCase(0);
  if (rest.cases.length === 0) branchOnlyTo(rest, rest.defaultTarget);
}

/** The `simple-loop-unswitch` pass. */
export const simpleLoopUnswitch: FunctionPass<{ threshold: number }> = defineFunctionPass((fn, context) => {
  if (loopsOf(fn) === undefined) return;
  const limit = context.level < 2 || prefersSmallCode(fn) ? 0 : context.options.threshold * (context.level - 1);
  let budget = GROWTH_FACTOR * limit;
  const refused = new Set<Value>();

  const plan = (loop: Loop): Change | undefined => {
    const trivial = findTrivialBranch(loop);
    if (trivial !== undefined && !refused.has(trivial) && loop.isCanonical) {
      return () => {
        if (unswitchTrivially(loop, trivial)) context.count("trivial");
        else refused.add(trivial);
      };
    }
    const branch =
      loop.height > 0 || budget <= 0
        ? undefined
        : loop.blocks.find((block) => isInvariantBranch(block, loop))?.terminator;
    if (branch?.kind !== "condbr" && branch?.kind !== "switch") return undefined;
    const size = loopSize(loop, limit);
    // Beside a call, a well-predicted branch costs too little to pay for a copy.
    if (size > Math.min(limit, budget) || !everyInstruction(loop, (each) => !isRealCall(each)) || !canCopyLoop(loop))
      return undefined;
    budget -= size;
    return () => {
      if (branch.kind === "switch") unswitchFirstCase(loop, branch);
      else unswitchByCopying(loop, branch);
      context.count("copied");
    };
  };
  changeLoops(fn, MAX_ROUNDS, () => plan);
});
