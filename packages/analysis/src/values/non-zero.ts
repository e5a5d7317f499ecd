// Whether an integer can be zero, or a pointer null.
import {
  constants,
  decomposeGep,
  Flag,
  foldIntCompare,
  type GepInstruction,
  type Instruction,
  types,
  type Value,
} from "@ordo/core";
import { annotatedNumber, annotatedRange, hasAnnotation } from "./annotations.ts";
import { MAX_DEPTH, type ValueFacts } from "./facts.ts";
import { MAX_PHI_ENTRIES } from "./known-bits.ts";

function isPromisedNonZero(value: Value, facts: ValueFacts): boolean {
  if (value.type.kind !== "pointer") return annotatedRange(value)?.has(0n) === false;
  if (hasAnnotation(value, "nonnull")) return true;
  const isReadable =
    annotatedNumber(value, "dereferenceable") > 0 ||
    (value.kind === "argument" && value.index >= 0 && value.attributes.has("byval"));
  return isReadable && isNullInvalid(value, facts);
}

function isNullInvalid(pointer: Value, facts: ValueFacts): boolean {
  return pointer.type === types.ptr && !facts.function.hasAttribute("null_pointer_is_valid");
}

/** Whether an instruction is non-zero whenever its first operand is. */
function preservesNonZero(instruction: Instruction, facts: ValueFacts): boolean {
  const flags = facts.usesFlags ? instruction.flags : 0;
  switch (instruction.kind) {
    case "zext":
    case "sext":
    case "or":
      return true;
    case "ptrtoint":
    case "inttoptr":
      return facts.widthOf(instruction) >= facts.widthOf(instruction.source);
    case "getelementptr":
      return (
        (flags & Flag.NoUnsignedWrap) !== 0 || ((flags & Flag.InBounds) !== 0 && isNullInvalid(instruction, facts))
      );
    case "add":
      return (flags & Flag.NoUnsignedWrap) !== 0;
    case "shl":
    case "trunc":
      return (flags & (Flag.NoUnsignedWrap | Flag.NoSignedWrap)) !== 0;
    case "lshr":
    case "ashr":
    case "udiv":
    case "sdiv":
      return (flags & Flag.Exact) !== 0;
    case "call": {
      const name = instruction.intrinsic;
      return name === "abs" || name === "bswap" || name === "bitreverse" || name === "ctpop" || name === "umax";
    }
    default:
      return false;
  }
}

/** A step that cannot reach null from elsewhere cannot stay there either. */
function movesByConstant(gep: GepInstruction, { layout }: ValueFacts): boolean {
  const parts = gep.type.kind === "pointer" ? decomposeGep(gep, layout) : undefined;
  return parts?.terms.length === 0 && parts.offset > 0 && parts.offset < 2 ** (layout.pointerBits - 1);
}

function followsFromOperands(instruction: Instruction, facts: ValueFacts, depth: number): boolean {
  if (preservesNonZero(instruction, facts)) {
    if (facts.isNonZero(instruction.operand(0), depth)) return true;
    const { kind } = instruction;
    if (kind === "getelementptr") return movesByConstant(instruction, facts);
    const isSymmetric = kind === "or" || kind === "add" || (instruction.isCall() && instruction.intrinsic === "umax");
    return isSymmetric && facts.isNonZero(instruction.operand(1), depth);
  }
  switch (instruction.kind) {
    case "alloca":
      return isNullInvalid(instruction, facts);
    case "select":
      return facts.isNonZero(instruction.ifTrue, depth) && facts.isNonZero(instruction.ifFalse, depth);
    case "mul":
      if (!facts.usesFlags || instruction.flags === 0) return false;
      return facts.isNonZero(instruction.rhs, depth) && facts.isNonZero(instruction.lhs, depth);
    case "add":
      if (!facts.knownBits(instruction.rhs, depth).isNonNegative || !facts.isNonZero(instruction.rhs, depth))
        return false;
      return facts.knownBits(instruction.lhs, depth).isNonNegative;
    case "phi":
      // A phi that is still being built has no entries.
      if (instruction.operandCount === 0 || instruction.operandCount > MAX_PHI_ENTRIES) return false;
      for (let i = 0; i < instruction.operandCount; i++) {
        const incoming = instruction.operand(i);
        const isStep =
          incoming.isInstruction() && preservesNonZero(incoming, facts) && incoming.operand(0) === instruction;
        if (!isStep && incoming !== instruction && !facts.isNonZero(incoming, Math.max(depth, MAX_DEPTH - 2)))
          return false;
      }
      return true;
    default:
      return false;
  }
}

/** Whether a value is known not to be zero or null. */
export function computeNonZero(value: Value, facts: ValueFacts, depth: number): boolean {
  if (value.kind === "argument") return isPromisedNonZero(value, facts);
  if (value.kind === "load") return facts.usesFlags && isPromisedNonZero(value, facts);
  if (value.isConstant()) {
    if (value.type.kind !== "pointer") return facts.knownBits(value).isNonZero;
    return foldIntCompare("ne", value, constants.zero(value.type), facts.layout) === constants.true;
  }
  if (facts.usesFlags && isPromisedNonZero(value, facts)) return true;
  if (depth < MAX_DEPTH && followsFromOperands(value, facts, depth + 1)) return true;
  return value.type.kind !== "pointer" && facts.knownBits(value, depth).isNonZero;
}
