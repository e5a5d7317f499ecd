// An index that is one of two constants, as in `pair[a < b]`. It is spelled as a select of two addresses.
import { Builder, type DataLayout, decomposeGep, type GepInstruction, type Value } from "@ordo/core";

const MAX_INDEX = 2 ** 16;

/** The condition that chooses the offset of a step, and the offsets for true and for false. */
export function chosenOffsets(gep: GepInstruction, layout: DataLayout): readonly [Value, number, number] | undefined {
  const { terms, offset } = decomposeGep(gep, layout);
  if (terms.length !== 1) return undefined;
  const [{ index, scale }] = terms;
  let narrow = index;
  while (narrow.kind === "zext" || (narrow.kind === "sext" && narrow.source.type.bits > 1)) narrow = narrow.source;
  if (narrow !== index && narrow.type.bits === 1) return [narrow, offset + scale, offset];
  if (narrow.kind !== "select" || narrow.ifTrue.kind !== "int" || narrow.ifFalse.kind !== "int") return undefined;
  const [a, b] = [narrow.ifTrue.small, narrow.ifFalse.small];
  const isSmall = Math.min(a, b) >= 0 && Math.max(a, b) < MAX_INDEX;
  return isSmall ? [narrow.condition, offset + a * scale, offset + b * scale] : undefined;
}

/** Replaces a step that has {@link chosenOffsets}. */
export function unfoldIndex(gep: GepInstruction, layout: DataLayout): void {
  const [condition, a, b] = chosenOffsets(gep, layout)!;
  const builder = new Builder(gep);
  gep.replaceWith(builder.select(condition, builder.offset(gep.pointer, a), builder.offset(gep.pointer, b)));
}
