// Setting the flags that known bits justify, so that later rules and passes can rely on them without asking again.
import type { ValueFacts } from "@ordo/analysis";
import {
  type BinaryInstruction,
  type BinaryOpcode,
  type CastInstruction,
  Flag,
  type KnownBits,
  type Value,
} from "@ordo/core";

const NO_WRAP = Flag.NoUnsignedWrap | Flag.NoSignedWrap;

const wrapFlags = (unsigned: boolean, signed: boolean): number =>
  (unsigned ? Flag.NoUnsignedWrap : 0) | (signed ? Flag.NoSignedWrap : 0);

/** Known bits say nothing of a value whose sign is unknown, so those that copy their sign are asked about. */
function signBits(value: Value, known: KnownBits, facts: ValueFacts): number {
  return value.kind === "sext" || value.kind === "ashr" ? facts.signBits(value) : known.signBits;
}

function binaryFlags(instruction: BinaryInstruction, facts: ValueFacts): number {
  const { kind, lhs, rhs, flags } = instruction;
  const a = facts.knownBits(lhs);
  if (a.isUnknown && lhs.kind !== "sext" && lhs.kind !== "ashr") return 0;
  const b = facts.knownBits(rhs);
  const { width } = a;
  const areNonNegative = a.isNonNegative && b.isNonNegative;
  switch (kind) {
    case "or":
      return a.isDisjointFrom(b) ? Flag.Disjoint : 0;
    case "lshr":
    case "ashr":
      return b.smallMaximum <= a.trailingZeros ? Flag.Exact : 0;
    case "shl":
      return wrapFlags(
        b.smallMaximum <= a.leadingZeros || (a.isNonNegative && (flags & Flag.NoSignedWrap) !== 0),
        b.smallMaximum < signBits(lhs, a, facts),
      );
    case "add":
      return wrapFlags(
        areNonNegative,
        Math.min(signBits(lhs, a, facts), signBits(rhs, b, facts)) > 1 || (a.isNonNegative && b.isNegative),
      );
    case "sub":
      return wrapFlags(
        a.smallMinimum > b.smallMaximum,
        areNonNegative || Math.min(signBits(lhs, a, facts), signBits(rhs, b, facts)) > 1,
      );
    default:
      return wrapFlags(
        a.leadingZeros + b.leadingZeros >= width || (areNonNegative && (flags & Flag.NoSignedWrap) !== 0),
        signBits(lhs, a, facts) + signBits(rhs, b, facts) > width + 1,
      );
  }
}

/** The flags that known bits can justify on an operation. */
function possibleFlags(kind: BinaryOpcode): number {
  if (kind === "add" || kind === "sub" || kind === "shl" || kind === "mul") return NO_WRAP;
  if (kind === "lshr" || kind === "ashr") return Flag.Exact;
  return kind === "or" ? Flag.Disjoint : 0;
}

/** Adds the flags that are sure to hold. */
export function inferArithmeticFlags(instruction: BinaryInstruction, facts: ValueFacts): void {
  const found = instruction.hasFlags(possibleFlags(instruction.kind)) ? 0 : binaryFlags(instruction, facts);
  if (found !== 0) instruction.flags |= found;
}

/** Adds the flags that are sure to hold. */
export function inferCastFlags(cast: CastInstruction, facts: ValueFacts): void {
  const { kind, source } = cast;
  if (kind === "zext" || kind === "uitofp") {
    if (!cast.hasFlags(Flag.NonNegative) && facts.knownBits(source).isNonNegative) cast.flags |= Flag.NonNegative;
  } else if (kind === "trunc" && !cast.hasFlags(NO_WRAP)) {
    const known = facts.knownBits(source);
    const dropped = known.width - cast.type.scalar.bits;
    cast.flags |= wrapFlags(known.leadingZeros >= dropped, signBits(source, known, facts) > dropped);
  }
}
