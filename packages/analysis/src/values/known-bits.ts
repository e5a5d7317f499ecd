// The known bits and sign bits of one instruction, from those of its operands.
import {
  type BinaryInstruction,
  type Call,
  decomposeGep,
  type ExpressionConstant,
  Flag,
  type GepInstruction,
  type Instruction,
  type IntBinaryOpcode,
  isIntegerIntrinsic,
  isSized,
  KnownBits,
  knownBitsOfIntrinsic,
  knownBitsOfOperation,
  type PhiInstruction,
  type Value,
} from "@ordo/core";
import { annotatedNumber, annotatedRange } from "./annotations.ts";
import { MAX_DEPTH, type ValueFacts } from "./facts.ts";
import { smallInteger } from "./patterns.ts";

/** A phi with more entries than this is not looked into. */
export const MAX_PHI_ENTRIES = 8;

const aligned = (width: number, align: number): KnownBits => KnownBits.zeros(width, 0, 31 - Math.clz32(align));

function annotatedBits(value: Value, width: number): KnownBits {
  if (value.type.kind === "pointer") return aligned(width, annotatedNumber(value, "align"));
  return annotatedRange(value)?.toKnownBits() ?? KnownBits.unknown(width);
}

/** The known bits of a constant, an argument or a load. */
export function leafBits(value: Value, facts: ValueFacts): KnownBits {
  if (value.kind === "int")
    return KnownBits.constant(value.type.bits, Number.isNaN(value.small) ? value.value : value.small);
  const width = facts.widthOf(value);
  switch (value.kind) {
    case "load":
      return facts.usesFlags ? annotatedBits(value, width) : KnownBits.unknown(width);
    case "argument":
      return annotatedBits(value, width);
    case "null":
      return KnownBits.constant(width, 0);
    case "variable":
      return aligned(width, value.align || (isSized(value.valueType) ? facts.layout.alignOf(value.valueType) : 1));
    case "aggregate":
      return value.elements.map((lane) => leafBits(lane, facts)).reduce((a, b) => a.commonWith(b));
    case "expression":
      return value.opcode === "getelementptr" ? addressBits(value, facts, MAX_DEPTH) : KnownBits.unknown(width);
    default:
      return KnownBits.unknown(width);
  }
}

/** Only the low bits of an address are worth knowing. */
function addressBits(gep: GepInstruction | ExpressionConstant, facts: ValueFacts, depth: number): KnownBits {
  const width = facts.widthOf(gep);
  const base = facts.knownBits(gep.kind === "expression" ? gep.operands[0] : gep.pointer, depth);
  if (base.isUnknown) return base;
  const { offset, terms } = decomposeGep(gep, facts.layout);
  let known = base.add(KnownBits.constant(width, offset));
  for (const { index, scale } of terms) {
    const zeros = KnownBits.constant(width, scale).trailingZeros + facts.knownBits(index, depth).trailingZeros;
    known = known.add(KnownBits.zeros(width, 0, zeros));
  }
  return known;
}

/** The sign that `nsw` guarantees: 1 for non-negative, -1 for negative, 0 for neither. */
function signWithoutOverflow(instruction: BinaryInstruction, a: KnownBits, b: KnownBits): number {
  const left = a.isNonNegative ? 1 : a.isNegative ? -1 : 0;
  const right = b.isNonNegative ? 1 : b.isNegative ? -1 : 0;
  switch (instruction.kind) {
    case "add":
      return left === right ? left : 0;
    case "sub":
      return left === -right ? left : 0;
    case "mul":
      return left * right === 1 || instruction.lhs === instruction.rhs ? 1 : 0;
    default:
      return left;
  }
}

function binaryBits(instruction: BinaryInstruction, facts: ValueFacts, depth: number): KnownBits {
  const a = facts.knownBits(instruction.lhs, depth);
  const { kind } = instruction;
  if (a.isUnknown && (kind === "add" || kind === "sub" || kind === "xor")) return a;
  const b = facts.knownBits(instruction.rhs, depth);
  const known = knownBitsOfOperation(kind as IntBinaryOpcode, a, b);
  if (!facts.usesFlags || instruction.flags === 0) return known;
  if (kind === "sub" && instruction.hasFlags(Flag.NoUnsignedWrap) && a.isNonNegative) {
    return known.combinedWith(KnownBits.zeros(a.width, a.leadingZeros, 0));
  }
  const sign = instruction.hasFlags(Flag.NoSignedWrap) ? signWithoutOverflow(instruction, a, b) : 0;
  if (sign === 0 || known.isNonNegative || known.isNegative) return known;
  const nonNegative = KnownBits.zeros(a.width, 1, 0);
  return known.combinedWith(sign > 0 ? nonNegative : nonNegative.not());
}

function phiBits(phi: PhiInstruction, facts: ValueFacts, depth: number): KnownBits {
  const width = facts.widthOf(phi);
  if (phi.operandCount > MAX_PHI_ENTRIES) return KnownBits.unknown(width);
  // A phi fans out, and may lead back to itself, so little depth is spent beyond it.
  const inner = Math.max(depth, MAX_DEPTH - 2);
  let known: KnownBits | undefined;
  let leading = width;
  let trailing = width;
  let isRecurrence = false;
  for (let i = 0; i < phi.operandCount; i++) {
    const incoming = phi.operand(i);
    if (incoming === phi) continue;
    const step = incoming.isBinary() && incoming.lhs === phi ? incoming : undefined;
    if (step?.kind === "lshr" || step?.kind === "udiv") {
      trailing = 0;
    } else if (step?.kind === "add" || step?.kind === "sub") {
      const amount = facts.knownBits(step.rhs, inner);
      const keepsSign =
        step.kind === "add" && facts.usesFlags && step.hasFlags(Flag.NoSignedWrap) && amount.isNonNegative;
      leading = Math.min(leading, keepsSign ? 1 : 0);
      trailing = Math.min(trailing, amount.trailingZeros);
    } else {
      const bits = facts.knownBits(incoming, inner);
      known = known === undefined ? bits : known.commonWith(bits);
      if (known.isUnknown) return known;
      continue;
    }
    isRecurrence = true;
  }
  if (known === undefined || !isRecurrence) return known ?? KnownBits.unknown(width);
  // By induction, the zeros at either end that every step preserves stay as the start values have them.
  return KnownBits.zeros(width, Math.min(leading, known.leadingZeros), Math.min(trailing, known.trailingZeros));
}

function callBits(call: Call, facts: ValueFacts, depth: number): KnownBits {
  const name = call.intrinsic;
  if (name === "" || !isIntegerIntrinsic(name)) {
    const width = facts.widthOf(call);
    return facts.usesFlags ? annotatedBits(call, width) : KnownBits.unknown(width);
  }
  const a = facts.knownBits(call.operand(0), depth);
  const b = call.argumentCount > 1 && call.operand(1).type === call.type ? facts.knownBits(call.operand(1), depth) : a;
  const known = knownBitsOfIntrinsic(name, a, b, call.argumentCount > 2 ? facts.knownBits(call.operand(2), depth) : a);
  const isStrict = call.argumentCount === 2 && smallInteger(call.operand(1)) === -1;
  if (name === "abs" && isStrict) return known.combinedWith(KnownBits.zeros(a.width, 1, 0));
  if ((name === "ctlz" || name === "cttz") && isStrict)
    return KnownBits.zeros(a.width, a.width - 32 + Math.clz32(a.width - 1), 0);
  return known;
}

/** The known bits of an instruction whose operands are asked about at `depth`. */
export function computeKnownBits(instruction: Instruction, facts: ValueFacts, depth: number): KnownBits {
  if (instruction.isBinary()) return binaryBits(instruction, facts, depth);
  const width = facts.widthOf(instruction);
  switch (instruction.kind) {
    case "zext":
    case "trunc":
    case "ptrtoint":
    case "inttoptr":
      return facts.knownBits(instruction.source, depth).zext(width);
    case "sext":
      return facts.knownBits(instruction.source, depth).sext(width);
    case "select": {
      const known = facts.knownBits(instruction.ifFalse, depth);
      return known.isUnknown ? known : known.commonWith(facts.knownBits(instruction.ifTrue, depth));
    }
    case "phi":
      return phiBits(instruction, facts, depth);
    case "alloca":
      return aligned(width, instruction.align);
    case "getelementptr":
      return addressBits(instruction, facts, depth);
    case "extractelement":
      return facts.knownBits(instruction.vector, depth);
    case "call":
    case "invoke":
      return callBits(instruction, facts, depth);
    default:
      return KnownBits.unknown(width);
  }
}

/** The sign bits that an instruction has even where its sign is unknown. */
export function computeSignBits(instruction: Instruction, facts: ValueFacts, depth: number): number {
  const width = instruction.type.scalar.bits;
  switch (instruction.kind) {
    case "sext":
    case "trunc":
      return facts.signBits(instruction.source, depth) + width - instruction.source.type.scalar.bits;
    case "ashr":
    case "shl": {
      const amount = smallInteger(instruction.rhs);
      if (!(amount >= 0 && amount < width))
        return instruction.kind === "ashr" ? facts.signBits(instruction.lhs, depth) : 1;
      return Math.min(width, facts.signBits(instruction.lhs, depth) + (instruction.kind === "ashr" ? amount : -amount));
    }
    case "and":
    case "or":
    case "xor":
      return leastSignBits(instruction.lhs, instruction.rhs, facts, depth);
    case "add":
    case "sub":
      return leastSignBits(instruction.lhs, instruction.rhs, facts, depth) - 1;
    case "mul": {
      const left = facts.signBits(instruction.lhs, depth);
      return left === 1 ? 1 : left + facts.signBits(instruction.rhs, depth) - width - 1;
    }
    case "sdiv": {
      const divisor = smallInteger(instruction.rhs);
      return divisor > 0
        ? Math.min(width, facts.signBits(instruction.lhs, depth) + 31 - Math.clz32(Math.min(divisor, 1 << 30)))
        : 1;
    }
    case "srem":
      return Math.max(facts.signBits(instruction.lhs, depth), facts.signBits(instruction.rhs, depth));
    case "select":
      return leastSignBits(instruction.ifTrue, instruction.ifFalse, facts, depth);
    case "call": {
      const isExtremum = instruction.intrinsic === "smin" || instruction.intrinsic === "smax";
      return isExtremum ? leastSignBits(instruction.operand(0), instruction.operand(1), facts, depth) : 1;
    }
    case "phi":
      if (instruction.operandCount !== 2) return 1;
      return leastSignBits(instruction.operand(0), instruction.operand(1), facts, Math.max(depth, MAX_DEPTH - 1));
    default:
      return 1;
  }
}

function leastSignBits(a: Value, b: Value, facts: ValueFacts, depth: number): number {
  const first = facts.signBits(a, depth);
  return first === 1 ? 1 : Math.min(first, facts.signBits(b, depth));
}
