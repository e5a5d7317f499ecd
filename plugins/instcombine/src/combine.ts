// The pass. Each instruction, operands first, is put in canonical order and simplified, then offered to the proved
// rules, and last to the combines that cannot be rules because they concern memory, floats, pointers or phis.
import {
  factsForRules,
  logicalOperation,
  simplifyBinary,
  simplifyCast,
  simplifyInstruction,
  simplifyIntCompare,
  simplifyPhi,
  ValueFacts,
} from "@ordo/analysis";
import {
  type BinaryInstruction,
  type CastInstruction,
  defineFunctionPass,
  type FunctionPass,
  floatPredicates,
  type Instruction,
  type IntCompareInstruction,
  intPredicates,
  type PhiInstruction,
  rewriteFunction,
  type Value,
} from "@ordo/core";
import { removeDeadCode, removeUnreachableBlocks } from "@ordo/transform";
import { canonicalizePointerCast, combineGep, comparePointers, subtractPointers } from "./addresses.ts";
import { combineExtraction, mergeExceptionPhi } from "./aggregates.ts";
import { recognizeByteSwap } from "./byte-swaps.ts";
import { foldIntoChoice, narrowBooleanPhi } from "./choices.ts";
import { type CombineOptions, Combiner } from "./combiner.ts";
import { simplifyDemandedBits } from "./demanded-bits.ts";
import { inferArithmeticFlags, inferCastFlags } from "./flags.ts";
import {
  combineFloatArithmetic,
  combineFloatCompare,
  combineNegation,
  convertAsSigned,
  narrowFloatOperation,
} from "./floats.ts";
import { combineIntrinsic, compareOrdering, settleHints } from "./intrinsics.ts";
import { combineLibraryCall } from "./library-calls.ts";
import { combineLogic, combineSelect, invertFloatCompare } from "./logic.ts";
import { combineStore, loadAsCast, loadFromChoice } from "./memory.ts";
import { narrowExpression } from "./narrowing.ts";
import { reassociate } from "./reassociate.ts";
import { rules } from "./rules/index.ts";
import { sinkInstructions } from "./sink.ts";
import { unwrapCondition } from "./terminators.ts";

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
  const second = instruction.operand(1);
  if (!first.isConstant() || second.isConstant()) return;
  if (instruction.kind === "icmp") instruction.predicate = intPredicates[instruction.predicate].swapped;
  else if (instruction.kind === "fcmp") instruction.predicate = floatPredicates[instruction.predicate].swapped;
  instruction.setOperand(0, second);
  instruction.setOperand(1, first);
}

function hasUndefinedEntry(phi: PhiInstruction): boolean {
  for (let i = 0; i < phi.operandCount; i++) {
    const { kind } = phi.operand(i);
    if (kind === "undef" || kind === "poison") return true;
  }
  return false;
}

function combinePhi(phi: PhiInstruction, combiner: Combiner): Value | undefined {
  return (
    simplifyPhi(phi, hasUndefinedEntry(phi) ? combiner.tree : undefined) ??
    narrowBooleanPhi(phi, combiner) ??
    mergeExceptionPhi(phi)
  );
}

function combineCompare(compare: IntCompareInstruction, combiner: Combiner): Value | undefined {
  if (compare.lhs.isConstant()) putConstantLast(compare);
  return (
    simplifyIntCompare(compare.predicate, compare.lhs, compare.rhs, combiner.facts) ??
    combiner.editor.applyRules(compare) ??
    comparePointers(compare, combiner) ??
    compareOrdering(compare, combiner) ??
    foldIntoChoice(compare, combiner)
  );
}

function combineByOpcode(instruction: BinaryInstruction, combiner: Combiner): Value | undefined {
  switch (instruction.kind) {
    case "add":
    case "mul":
      return reassociate(instruction, combiner);
    case "and":
    case "or": {
      const parts = logicalOperation(instruction);
      if (parts !== undefined) return combineLogic(instruction, parts, combiner);
      const swap = instruction.kind === "or" ? recognizeByteSwap(instruction, combiner) : undefined;
      return swap ?? simplifyDemandedBits(instruction, combiner) ?? reassociate(instruction, combiner);
    }
    case "sub":
      return subtractPointers(instruction, combiner);
    case "shl":
    case "lshr":
    case "ashr":
      return simplifyDemandedBits(instruction, combiner);
    case "xor":
      return invertFloatCompare(instruction, combiner) ?? reassociate(instruction, combiner);
    case "fadd":
    case "fsub":
    case "fmul":
    case "fdiv":
      return combineFloatArithmetic(instruction, combiner);
    default:
      return undefined;
  }
}

function combineArithmetic(instruction: BinaryInstruction, combiner: Combiner): Value | undefined {
  const { facts } = combiner;
  if (instruction.lhs.isConstant() && instruction.isCommutative) putConstantLast(instruction);
  const simpler = simplifyBinary(instruction.kind, instruction.lhs, instruction.rhs, facts, instruction.flags);
  if (simpler !== undefined) return simpler;
  inferArithmeticFlags(instruction, facts);
  return (
    combiner.editor.applyRules(instruction) ??
    combineByOpcode(instruction, combiner) ??
    foldIntoChoice(instruction, combiner)
  );
}

function combineByConversion(cast: CastInstruction, combiner: Combiner): Value | undefined {
  switch (cast.kind) {
    case "zext":
    case "sext":
      return combiner.editor.applyRules(cast);
    case "trunc":
      return (
        combiner.editor.applyRules(cast) ?? simplifyDemandedBits(cast, combiner) ?? narrowExpression(cast, combiner)
      );
    case "ptrtoint":
    case "inttoptr":
      return canonicalizePointerCast(cast, combiner);
    case "bitcast":
      return cast.source.kind === "bitcast"
        ? combiner.cast("bitcast", cast.source.source, cast.type)
        : loadAsCast(cast);
    case "fptrunc":
      return narrowFloatOperation(cast, combiner);
    case "uitofp":
      return convertAsSigned(cast, combiner);
    default:
      return undefined;
  }
}

function combineCast(cast: CastInstruction, combiner: Combiner): Value | undefined {
  const simpler = simplifyCast(cast.kind, cast.source, cast.type, combiner.facts);
  if (simpler !== undefined) return simpler;
  inferCastFlags(cast, combiner.facts);
  return combineByConversion(cast, combiner) ?? foldIntoChoice(cast, combiner);
}

function combineOther(instruction: Instruction, combiner: Combiner): Value | undefined {
  switch (instruction.kind) {
    case "call":
      return combiner.editor.applyRules(instruction) ?? combineIntrinsic(instruction, combiner);
    case "select":
      return combiner.editor.applyRules(instruction) ?? combineSelect(instruction, combiner);
    case "extractvalue":
      return combineExtraction(instruction, combiner) ?? foldIntoChoice(instruction, combiner);
    case "fcmp":
      return combineFloatCompare(instruction, combiner);
    case "fneg":
      return combineNegation(instruction, combiner);
    default:
      return undefined;
  }
}

function combine(instruction: Instruction, combiner: Combiner): Value | undefined {
  switch (instruction.kind) {
    case "getelementptr":
      return combineGep(instruction, combiner);
    case "load":
      return instruction.pointer.isConstant()
        ? simplifyInstruction(instruction, combiner.facts)
        : loadFromChoice(instruction, combiner);
    case "store":
      return combineStore(instruction, combiner);
    case "icmp":
      return combineCompare(instruction, combiner);
    case "call":
      if (instruction.intrinsic === "") return combineLibraryCall(instruction, combiner);
      break;
    default:
      if (!instruction.isPure && instruction.kind !== "phi") return undefined;
  }
  combiner.facts.refresh(instruction);
  if (instruction.kind === "phi") return combinePhi(instruction, combiner);
  if (instruction.isBinary()) return combineArithmetic(instruction, combiner);
  if (instruction.isCast()) return combineCast(instruction, combiner);
  if (instruction.kind === "fcmp" || (instruction.kind === "call" && COMMUTATIVE_INTRINSICS.has(instruction.intrinsic)))
    putConstantLast(instruction);
  return simplifyInstruction(instruction, combiner.facts) ?? combineOther(instruction, combiner);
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
    facts: factsForRules(combiner.facts),
    visit(instruction, editor) {
      combiner.editor = editor;
      return combine(instruction, combiner);
    },
    onRule: context.wantsStatistics ? (name) => context.count(name) : undefined,
  });
  context.count("visits", summary.visits);
  context.count("rewrites", summary.rewrites);
  if (!summary.converged) context.count("unfinished");
  if (sink && hasBranches) context.count("sunk", sinkInstructions(fn));
  for (const block of fn.blocks) unwrapCondition(block.terminator);
});
