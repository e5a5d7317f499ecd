// Uses what dominating branches and assumptions say about values: decides compares and cases, and replaces signed or
// wide operations by cheaper ones where the ranges allow. Edges change only at the end, so one dominator tree serves.
import {
  type BinaryInstruction,
  Builder,
  type CallInstruction,
  constants,
  defineFunctionPass,
  dominators,
  Flag,
  type FunctionPass,
  type Instruction,
  type IntegerRange,
  type SwitchInstruction,
  types,
  type Value,
} from "@ordo/core";
import { eraseWithOperands } from "@ordo/transform";
import { removeCases } from "../switches.ts";
import { LocalRanges } from "./ranges.ts";

const NARROW_DIVISION_BITS = 32;

function isNonNegative(value: Value, position: Instruction, ranges: LocalRanges): boolean {
  return ranges.rangeAt(value, position).signedMinimum >= 0n;
}

function knownBoolean(value: Value, position: Instruction, ranges: LocalRanges): bigint | undefined {
  return value.type === types.i1 && !value.hasOneUse && ranges.isConstrained(value, position)
    ? ranges.rangeAt(value, position).singleValue
    : undefined;
}

function improveDivision(division: BinaryInstruction, ranges: LocalRanges): Value | undefined {
  const { kind, lhs, rhs, type } = division;
  const [a, b] = [ranges.rangeAt(lhs, division), ranges.rangeAt(rhs, division)];
  const isSigned = kind === "sdiv" || kind === "srem";
  if (isSigned && (a.signedMinimum < 0n || b.signedMinimum < 0n)) return undefined;
  const opcode = kind === "udiv" || kind === "sdiv" ? "udiv" : "urem";
  if (a.compare("ult", b) === true) return opcode === "urem" ? lhs : constants.zero(type);
  const builder = new Builder(division);
  if (
    type.bits > NARROW_DIVISION_BITS &&
    (a.unsignedMaximum | b.unsignedMaximum) >> BigInt(NARROW_DIVISION_BITS) === 0n
  ) {
    const [x, y] = [lhs, rhs].map((operand) => builder.resize(operand, types.i32, "zext"));
    return builder.cast("zext", builder.binary(opcode, x, y), type);
  }
  return isSigned ? builder.binary(opcode, lhs, rhs, division.flags) : undefined;
}

function addWrapFlags(instruction: BinaryInstruction, kind: "add" | "sub", ranges: LocalRanges): void {
  const { lhs, rhs } = instruction;
  if (kind === "sub" && !rhs.isConstant()) {
    if (!instruction.hasFlags(Flag.NoUnsignedWrap) && ranges.compareAt("uge", lhs, rhs, instruction) === true)
      instruction.flags |= Flag.NoUnsignedWrap;
    return;
  }
  if (rhs.kind !== "int") return;
  // Adding a negative number all but always wraps as unsigned.
  const attainable = rhs.small < 0 ? Flag.NoSignedWrap : Flag.NoSignedWrap | Flag.NoUnsignedWrap;
  if (instruction.hasFlags(attainable) || !ranges.isConstrained(lhs, instruction)) return;
  const a = ranges.rangeAt(lhs, instruction);
  if (a.isFull || a.isEmpty) return;
  const b = ranges.rangeAt(rhs, instruction);
  if (a.neverWraps(kind, b, false)) instruction.flags |= Flag.NoUnsignedWrap;
  if (a.neverWraps(kind, b, true)) instruction.flags |= Flag.NoSignedWrap;
}

const EXTREMA = { umin: "ule", umax: "uge", smin: "sle", smax: "sge" } as const;

function improveIntrinsic(call: CallInstruction, ranges: LocalRanges): Value | undefined {
  const name = call.intrinsic;
  if (name === "abs") return isNonNegative(call.operand(0), call, ranges) ? call.operand(0) : undefined;
  if (name === "usub.sat" && ranges.compareAt("uge", call.operand(0), call.operand(1), call) === true) {
    return new Builder(call).sub(call.operand(0), call.operand(1), Flag.NoUnsignedWrap);
  }
  if (name !== "umin" && name !== "umax" && name !== "smin" && name !== "smax") return undefined;
  const picksFirst = ranges.compareAt(EXTREMA[name], call.operand(0), call.operand(1), call);
  return picksFirst === undefined ? undefined : call.operand(picksFirst ? 0 : 1);
}

/** A cheaper equal of an instruction whose result is an integer. */
function improve(instruction: Instruction, ranges: LocalRanges): Value | undefined {
  switch (instruction.kind) {
    case "icmp": {
      const result = ranges.compareAt(instruction.predicate, instruction.lhs, instruction.rhs, instruction);
      return result === undefined ? undefined : constants.bool(result);
    }
    case "sext":
      if (
        !ranges.isConstrained(instruction.source, instruction) ||
        !isNonNegative(instruction.source, instruction, ranges)
      )
        return undefined;
      return new Builder(instruction).cast("zext", instruction.source, instruction.type, Flag.NonNegative);
    case "ashr":
      if (!ranges.isConstrained(instruction.lhs, instruction) || !isNonNegative(instruction.lhs, instruction, ranges))
        return undefined;
      return new Builder(instruction).binary("lshr", instruction.lhs, instruction.rhs, instruction.flags);
    case "and": {
      const { lhs, rhs } = instruction;
      const isMask = rhs.kind === "int" && rhs.small > 0 && (rhs.value & (rhs.value + 1n)) === 0n;
      return isMask &&
        ranges.isConstrained(lhs, instruction) &&
        ranges.rangeAt(lhs, instruction).unsignedMaximum <= rhs.value
        ? lhs
        : undefined;
    }
    case "udiv":
    case "sdiv":
    case "urem":
    case "srem":
      return improveDivision(instruction, ranges);
    case "add":
    case "sub":
      addWrapFlags(instruction, instruction.kind, ranges);
      return undefined;
    case "call":
      return improveIntrinsic(instruction, ranges);
    default:
      return undefined;
  }
}

function removeImpossibleCases(instruction: SwitchInstruction, range: IntegerRange): boolean {
  const changed = removeCases(instruction, (value) => !range.has(value.value));
  const { block, defaultTarget } = instruction;
  if (BigInt(instruction.cases.length) !== range.size || defaultTarget.first!.kind === "unreachable") return changed;
  const deadEnd = block.function.addBlock("", block.next);
  new Builder(deadEnd).unreachable();
  defaultTarget.removePhiEntries(block);
  instruction.setSuccessor(0, deadEnd);
  return true;
}

/** Simplifies instructions by the conditions under which they run. */
export const correlatedPropagation: FunctionPass = defineFunctionPass((fn, context) => {
  if (fn.entry.next === null) return;
  const tree = fn.analysis(dominators);
  const ranges = new LocalRanges(fn, tree);
  const switches: (readonly [SwitchInstruction, IntegerRange])[] = [];
  const replaced: Instruction[] = [];
  const { preorder } = tree;
  for (let i = 0; i < preorder.length; i++) {
    for (let instruction = preorder[i].first; instruction !== null; instruction = instruction.next) {
      if (instruction.kind === "switch")
        switches.push([instruction, ranges.rangeAt(instruction.condition, instruction)]);
      else if (instruction.kind === "condbr" || instruction.kind === "select") {
        const known = knownBoolean(instruction.condition, instruction, ranges);
        if (known !== undefined) instruction.setOperand(0, constants.int(types.i1, known));
      }
      const better = instruction.type.kind === "int" ? improve(instruction, ranges) : undefined;
      if (better === undefined) continue;
      instruction.replaceAllUsesWith(better);
      replaced.push(instruction);
      context.count(instruction.kind);
    }
  }
  for (const instruction of replaced) eraseWithOperands(instruction);
  for (const [instruction, range] of switches) if (removeImpossibleCases(instruction, range)) context.count("switch");
});
