// Setting the flags that known bits justify, so that later rules and passes can rely on them without asking again.
import type { ValueFacts } from "@ordo/analysis";
import { type BinaryInstruction, type CastInstruction, Flag, type KnownBits, type Value } from "@ordo/core";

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

/** The flags that an instruction of this kind can have. */
function possibleFlags(kind: string): number {
  switch (kind) {
    case "add":
    case "sub":
    case "mul":
    case "shl":
    case "trunc":
      return NO_WRAP;
    case "lshr":
    case "ashr":
      return Flag.Exact;
    case "or":
      return Flag.Disjoint;
    case "zext":
    case "uitofp":
      return Flag.NonNegative;
    default:
      return 0;
  }
}

function castFlags({ kind, source, type }: CastInstruction, facts: ValueFacts): number {
  const known = facts.knownBits(source);
  if (kind !== "trunc") return known.isNonNegative ? Flag.NonNegative : 0;
  const dropped = known.width - type.scalar.bits;
  return wrapFlags(known.leadingZeros >= dropped, signBits(source, known, facts) > dropped);
}

/** Adds the flags that are sure to hold. */
export function inferFlags(instruction: BinaryInstruction | CastInstruction, facts: ValueFacts): void {
  if (instruction.hasFlags(possibleFlags(instruction.kind))) return;
  instruction.flags |= instruction.isCast() ? castFlags(instruction, facts) : binaryFlags(instruction, facts);
}
