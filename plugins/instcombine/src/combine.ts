// The pass. Each instruction, operands first, is put in canonical order and simplified, then offered to the proved
// rules, and last to the combines that cannot be rules because they concern memory, floats, pointers or phis.
import { factsForRules, logicalOperation, simplifyInstruction, simplifyPhi, ValueFacts } from "@ordo/analysis";
import {
  defineFunctionPass,
  type FunctionPass,
  floatPredicates,
  type Instruction,
  intPredicates,
  type PhiInstruction,
  rewriteFunction,
  type Value,
} from "@ordo/core";
import { removeDeadCode, removeUnreachableBlocks } from "@ordo/transform";
import { canonicalizePointerCast, combineGep, comparePointers, isCanonicalGep, subtractPointers } from "./addresses.ts";
import { combineExtraction, mergeExceptionPhi } from "./aggregates.ts";
import { recognizeByteSwap } from "./byte-swaps.ts";
import { foldIntoChoice, narrowBooleanPhi } from "./choices.ts";
import { type CombineOptions, Combiner } from "./combiner.ts";
import { simplifyDemandedBits } from "./demanded-bits.ts";
import { inferFlags } from "./flags.ts";
import {
  combineFloatArithmetic,
  combineNegation,
  convertAsSigned,
  narrowFloatCompare,
  narrowFloatOperation,
} from "./floats.ts";
import { combineIntrinsic, compareOrdering, settleHints } from "./intrinsics.ts";
import { combineLibraryCall, isLibraryCall } from "./library-calls.ts";
import { combineLogic, combineSelect, invertFloatCompare } from "./logic.ts";
import { combineStore, isPlainStore, loadAsCast } from "./memory.ts";
import { narrowExpression } from "./narrowing.ts";
import { reassociate } from "./reassociate.ts";
import { rules } from "./rules/index.ts";
import { sinkInstructions } from "./sink.ts";
import { hasDisguisedCondition, unwrapCondition } from "./terminators.ts";

const COMMUTATIVE_INTRINSICS = new Set([
  "umin",
  "umax",
  "smin",
  "smax",
  "uadd.with.overflow",
  "sadd.with.overflow",
  "umul.with.overflow",
  "smul.with.overflow",
]);

function putConstantLast(instruction: Instruction): void {
  const first = instruction.operand(0);
  if (!first.isConstant()) return;
  const second = instruction.operand(1);
  if (second.isConstant()) return;
  if (instruction.kind === "icmp") instruction.predicate = intPredicates[instruction.predicate].swapped;
  else if (instruction.kind === "fcmp") instruction.predicate = floatPredicates[instruction.predicate].swapped;
  else if (
    !instruction.isCommutative &&
    !(instruction.kind === "call" && COMMUTATIVE_INTRINSICS.has(instruction.intrinsic))
  )
    return;
  instruction.setOperand(0, second);
  instruction.setOperand(1, first);
}

/** Whether a glance shows that there is nothing to do, as it does for most of what is not arithmetic. */
function isInert(instruction: Instruction): boolean {
  switch (instruction.kind) {
    case "getelementptr":
      return isCanonicalGep(instruction);
    case "load":
      return !instruction.pointer.isConstant();
    case "br":
      return true;
    case "store":
      return isPlainStore(instruction);
    case "condbr":
    case "switch":
      return !hasDisguisedCondition(instruction);
    case "call":
      return instruction.intrinsic === "" ? !isLibraryCall(instruction) : instruction.intrinsic === "lifetime.end";
    default:
      return !instruction.isPure && instruction.kind !== "phi";
  }
}

function hasUndefinedEntry(phi: PhiInstruction): boolean {
  for (let i = 0; i < phi.operandCount; i++) {
    const { kind } = phi.operand(i);
    if (kind === "undef" || kind === "poison") return true;
  }
  return false;
}

function beforeRules(instruction: Instruction, combiner: Combiner): Value | undefined {
  const { kind } = instruction;
  const { facts } = combiner;
  if (kind === "getelementptr") return combineGep(instruction, combiner);
  facts.refresh(instruction);
  if (kind === "phi") return simplifyPhi(instruction, hasUndefinedEntry(instruction) ? combiner.tree : undefined);
  if (instruction.operandCount >= 2) putConstantLast(instruction);
  const simpler = simplifyInstruction(instruction, facts);
  if (simpler === undefined && (instruction.isBinary() || instruction.isCast())) inferFlags(instruction, facts);
  return simpler;
}

function combineByKind(instruction: Instruction, combiner: Combiner): Value | undefined {
  switch (instruction.kind) {
    case "icmp":
      return comparePointers(instruction, combiner) ?? compareOrdering(instruction, combiner);
    case "add":
    case "mul":
      return reassociate(instruction, combiner);
    case "phi":
      return narrowBooleanPhi(instruction, combiner) ?? mergeExceptionPhi(instruction);
    case "zext":
    case "sext":
      return undefined;
    case "call":
      return instruction.intrinsic === ""
        ? combineLibraryCall(instruction, combiner)
        : combineIntrinsic(instruction, combiner);
    case "select":
      return combineSelect(instruction, combiner);
    case "and":
    case "or": {
      const parts = logicalOperation(instruction);
      if (parts !== undefined) return combineLogic(instruction, parts, combiner);
      const swap = instruction.kind === "or" ? recognizeByteSwap(instruction, combiner) : undefined;
      return swap ?? simplifyDemandedBits(instruction, combiner) ?? reassociate(instruction, combiner);
    }
    case "xor":
      return invertFloatCompare(instruction, combiner) ?? reassociate(instruction, combiner);
    case "shl":
    case "lshr":
    case "ashr":
      return simplifyDemandedBits(instruction, combiner);
    case "trunc":
      return simplifyDemandedBits(instruction, combiner) ?? narrowExpression(instruction, combiner);
    case "sub":
      return subtractPointers(instruction, combiner);
    case "ptrtoint":
    case "inttoptr":
      return canonicalizePointerCast(instruction, combiner);
    case "store":
      return combineStore(instruction, combiner);
    case "condbr":
    case "switch":
      combiner.disguisedBranches.push(instruction);
      return undefined;
    case "bitcast":
      return instruction.source.kind === "bitcast"
        ? combiner.cast("bitcast", instruction.source.source, instruction.type)
        : loadAsCast(instruction, combiner);
    case "extractvalue":
      return combineExtraction(instruction, combiner);
    case "fadd":
    case "fsub":
    case "fmul":
    case "fdiv":
      return combineFloatArithmetic(instruction, combiner);
    case "fneg":
      return combineNegation(instruction, combiner);
    case "fptrunc":
      return narrowFloatOperation(instruction, combiner);
    case "fcmp":
      return narrowFloatCompare(instruction, combiner);
    case "uitofp":
      return convertAsSigned(instruction, combiner);
    default:
      return undefined;
  }
}

function afterRules(instruction: Instruction, combiner: Combiner): Value | undefined {
  const result = combineByKind(instruction, combiner);
  if (result !== undefined) return result;
  const { kind } = instruction;
  const isSimpleOperation =
    instruction.isBinary() || instruction.isCast() || kind === "icmp" || kind === "extractvalue";
  return isSimpleOperation ? foldIntoChoice(instruction, combiner) : undefined;
}

/** Rewrites instructions into fewer and cheaper ones, and into canonical form. */
export const instcombine: FunctionPass<CombineOptions> = defineFunctionPass((fn, context) => {
  const { sink, final } = context.options;
  const hasBranches = fn.entry.next !== null;
  if (hasBranches) removeUnreachableBlocks(fn);
  if (final) settleHints(fn);
  // A cycle of phis keeps itself in use, so no visit finds it dead.
  if (sink && hasBranches) removeDeadCode(fn);
  const combiner = new Combiner(new ValueFacts(fn, { remembers: true }), context.options);
  const summary = rewriteFunction(fn, {
    rules,
    mark: rules,
    isInert,
    facts: factsForRules(combiner.facts),
    before(instruction, editor) {
      combiner.editor = editor;
      return beforeRules(instruction, combiner);
    },
    after: (instruction) => afterRules(instruction, combiner),
    onRule: context.wantsStatistics ? (name) => context.count(name) : undefined,
  });
  context.count("visits", summary.visits);
  context.count("rewrites", summary.rewrites);
  if (!summary.converged) context.count("unfinished");
  if (sink && hasBranches) context.count("sunk", sinkInstructions(fn));
  for (const branch of combiner.disguisedBranches) unwrapCondition(branch);
});
