// An address whose steps all scale one index, as `square[i][i]` does. The scales add up, and one step is left.
import { Builder, constants, decomposeGep, Flag, type GepInstruction, types, type Value } from "@ordo/core";
import { eraseWithOperands } from "@ordo/transform";

const MAX_CHAIN = 4;
const MAX_INDEX_DEPTH = 3;
/** Keeps every sum and product exact. */
const MAX_MAGNITUDE = 2 ** 31;

/** `index * scale + offset`, which wraps at the width of a pointer. */
interface Line {
  readonly index: Value;
  readonly scale: number;
  readonly offset: number;
  readonly mayOverflow: boolean;
}

/** Looks through arithmetic with constants in an index that is as wide as a pointer. */
function lineOf(index: Value, scale: number): Line {
  let line: Line = { index, scale, offset: 0, mayOverflow: false };
  for (let depth = 0; depth < MAX_INDEX_DEPTH; depth++) {
    const { index: value, scale: outer, offset } = line;
    if (!value.isBinary() || value.rhs.kind !== "int") break;
    const { kind, lhs } = value;
    const { small } = value.rhs;
    const mayOverflow = line.mayOverflow || !value.hasFlags(Flag.NoSignedWrap);
    const factor = kind === "mul" ? small : kind === "shl" && small >= 0 ? 2 ** small : kind === "add" ? 1 : Number.NaN;
    const inner = {
      index: lhs,
      scale: outer * factor,
      offset: offset + (kind === "add" ? outer * small : 0),
      mayOverflow,
    };
    if (!(Math.abs(inner.scale) < MAX_MAGNITUDE && Math.abs(inner.offset) < MAX_MAGNITUDE)) break;
    line = inner;
  }
  return line;
}

/** Replaces the steps that end in `last` by one that scales their index once. Returns whether it did. */
export function gatherRepeatedIndex(last: GepInstruction): boolean {
  if (last.type.kind !== "pointer" || (last.operandCount === 2 && last.pointer.kind !== "getelementptr")) return false;
  const { dataLayout } = last.function.module;
  if (decomposeGep(last, dataLayout).terms.length === 0) return false;
  const lines: Line[] = [];
  let base: Value = last;
  let offset = 0;
  let isInBounds = true;
  for (let links = 0; links < MAX_CHAIN && lines.length < 2; links++) {
    if (base.kind !== "getelementptr" || (links > 0 && !base.hasOneUse)) return false;
    const parts = decomposeGep(base, dataLayout);
    for (const { index, scale } of parts.terms) lines.push(lineOf(index, scale));
    offset += parts.offset;
    isInBounds &&= base.hasFlags(Flag.InBounds);
    base = parts.base;
  }
  const { index } = lines[0];
  if (lines.length < 2 || index.type !== dataLayout.indexType || lines.some((line) => line.index !== index))
    return false;
  const scale = lines.reduce((sum, line) => sum + line.scale, 0);
  for (const line of lines) offset += line.offset;
  if (!(Math.abs(scale) < MAX_MAGNITUDE && Math.abs(offset) < MAX_MAGNITUDE)) return false;
  // With a constant still to come, the scaled index alone may lead out of the object.
  const isExact = isInBounds && offset === 0 && !lines.some((line) => line.mayOverflow || line.offset !== 0);
  const flags = isExact ? Flag.InBounds | Flag.NoSignedWrap : 0;
  const builder = new Builder(last);
  const scaled =
    scale > 0
      ? builder.gep(types.array(types.i8, scale), base, [index], flags)
      : builder.gep(types.i8, base, [builder.mul(index, constants.int(index.type, scale))], flags);
  last.replaceAllUsesWith(builder.offset(scaled, offset));
  eraseWithOperands(last);
  return true;
}
