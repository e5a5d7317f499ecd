// Simplifying an operand of which only some bits matter, as under a mask, a truncation or a shift.
//
// An instruction with other users is never changed, though one use may go round it. One with a single user has its own
// operands simplified in place; the bits that nobody demands then change, so it loses its flags.
import { constantInteger } from "@ordo/analysis";
import {
  allOnes,
  type BinaryInstruction,
  Builder,
  bitLength,
  constants,
  type Instruction,
  type Value,
} from "@ordo/core";
import type { Combiner } from "./combiner.ts";

const MAX_DEPTH = 4;

function isWorthAsking(value: Value): value is Instruction {
  const { kind } = value;
  if (kind === "and" || kind === "or" || kind === "xor") return true;
  if (!value.hasOneUse) return false;
  return (
    kind === "add" ||
    kind === "sub" ||
    kind === "mul" ||
    kind === "shl" ||
    kind === "lshr" ||
    kind === "ashr" ||
    kind === "sext" ||
    kind === "zext" ||
    kind === "trunc" ||
    kind === "select"
  );
}

/** The operand that equals a bitwise operation or a sum on all the demanded bits. */
function equalOperand({ kind, lhs, rhs }: BinaryInstruction, demanded: bigint, { facts }: Combiner): Value | undefined {
  if (kind !== "and" && kind !== "or" && kind !== "xor" && kind !== "add") return undefined;
  const a = facts.knownBits(lhs);
  const b = facts.knownBits(rhs);
  if (a.isUnknown && b.isUnknown) return undefined;
  const mask = kind === "add" ? allOnes(bitLength(demanded)) : demanded;
  const keepsLeft = kind === "and" ? b.one | a.zero : kind === "or" ? b.zero | a.one : b.zero;
  if ((mask & ~keepsLeft) === 0n) return lhs;
  const keepsRight = kind === "and" ? a.one | b.zero : kind === "or" ? a.zero | b.one : a.zero;
  return (mask & ~keepsRight) === 0n ? rhs : undefined;
}

/** The bits of an operand on which the demanded bits of the result depend; `undefined` for all of them. */
function demandedOf(instruction: Instruction, index: number, demanded: bigint): bigint | undefined {
  const width = instruction.operand(index).type.scalar.bits;
  const constant = instruction.isBinary() ? constantInteger(instruction.rhs) : undefined;
  switch (instruction.kind) {
    case "and":
      return constant && index === 0 ? demanded & constant.value : demanded;
    case "or":
      return constant && index === 0 ? demanded & ~constant.value : demanded;
    case "xor":
    case "trunc":
      return demanded;
    case "select":
      return index === 0 ? undefined : demanded;
    case "add":
    case "sub":
    case "mul":
      return allOnes(bitLength(demanded));
    case "zext":
      return demanded & allOnes(width);
    case "shl":
    case "lshr":
    case "ashr": {
      if (index !== 0 || constant === undefined || constant.value >= width) return undefined;
      if (instruction.kind === "shl") return demanded >> constant.value;
      const shifted = demanded << constant.value;
      return (
        (shifted & allOnes(width)) |
        (instruction.kind === "ashr" && shifted > allOnes(width) ? 1n << BigInt(width - 1) : 0n)
      );
    }
    default:
      return undefined;
  }
}

/** The unsigned form of an extension or shift whose copies of the sign are not demanded. */
function withoutSign(instruction: Instruction, demanded: bigint): Value | undefined {
  const { type } = instruction;
  if (instruction.kind === "sext" && demanded <= allOnes(instruction.source.type.scalar.bits)) {
    return new Builder(instruction).cast("zext", instruction.source, type);
  }
  const amount = instruction.kind === "ashr" ? constantInteger(instruction.rhs)?.value : undefined;
  if (amount === undefined || amount >= type.scalar.bits || demanded << amount > allOnes(type.scalar.bits))
    return undefined;
  return new Builder(instruction).binary("lshr", instruction.operand(0), instruction.operand(1));
}

function simplifyOperands(instruction: Instruction, demanded: bigint, depth: number, combiner: Combiner): boolean {
  for (let index = 0; index < instruction.operandCount; index++) {
    const operand = instruction.operand(index);
    const needed = isWorthAsking(operand) ? demandedOf(instruction, index, demanded) : undefined;
    const simpler = needed === undefined ? undefined : simplify(operand as Instruction, needed, depth, combiner);
    if (simpler === undefined) continue;
    instruction.flags = 0;
    combiner.facts.forget(instruction);
    if (depth > 0) instruction.function.debugRecords?.forget(instruction);
    if (simpler === operand) combiner.editor.revisit(instruction);
    else combiner.editor.setOperand(instruction, index, simpler);
    return true;
  }
  return false;
}

/** A value with the same demanded bits that is simpler; the instruction itself if it has been made so. */
function simplify(instruction: Instruction, demanded: bigint, depth: number, combiner: Combiner): Value | undefined {
  const known = combiner.facts.knownBits(instruction);
  if (known.isUnknown ? demanded === 0n : (demanded & ~(known.zero | known.one)) === 0n)
    return constants.intOrSplat(instruction.type, known.one & demanded);
  const equal = instruction.isBinary() ? equalOperand(instruction, demanded, combiner) : undefined;
  if (equal !== undefined || !instruction.hasOneUse || depth >= MAX_DEPTH) return equal;
  return (
    withoutSign(instruction, demanded) ??
    (simplifyOperands(instruction, demanded, depth + 1, combiner) ? instruction : undefined)
  );
}

/** Simplifies the operand of a truncation, or of a mask or shift by a constant. */
export function simplifyDemandedBits(root: Instruction, combiner: Combiner): Value | undefined {
  if (!isWorthAsking(root.operand(0)) || (root.kind !== "trunc" && constantInteger(root.operand(1)) === undefined))
    return undefined;
  return simplifyOperands(root, allOnes(root.type.scalar.bits), 0, combiner) ? root : undefined;
}
