// Finishes a laid-out section: each field whose value is known is filled in, and the rest become fixups for the
// linker. A value that does not fit its field is an error.
import { CompileError } from "@ordo/core";
import { storeWithin } from "../bytes.ts";
import type { CompiledSection, Fixup } from "../compiled.ts";
import { type AssemblySymbol, addressOf, describeSymbol, type Expression } from "../symbol.ts";
import type { Field, SectionLayout } from "./layout.ts";

const MAX_ALIAS_CHAIN = 1000;
const NO_BYTES = new Uint8Array(0);

/** `value`, with each alias that is not a label replaced by what it stands for. */
export function resolveAlias(value: Expression): Expression {
  let { symbol, addend, minus } = value;
  if (symbol?.equals === undefined) return value;
  for (let steps = 0; symbol?.equals !== undefined; steps++) {
    const { equals }: AssemblySymbol = symbol;
    if (steps === MAX_ALIAS_CHAIN || equals!.modifier !== "" || (minus !== undefined && equals!.minus !== undefined)) {
      throw new CompileError(`${describeSymbol(value.symbol)} stands for something that this module does not define`);
    }
    addend += equals!.addend;
    minus ??= equals!.minus;
    symbol = equals!.symbol;
  }
  return { symbol, addend, modifier: value.modifier, minus };
}

/** Replaces aliases, and the distance between two labels of a section by that number. */
function fold(written: Expression): Expression {
  const value = resolveAlias(written);
  const { symbol, minus, addend } = value;
  if (minus?.equals !== undefined)
    return { ...value, minus: undefined, addend: addend - numberOf(minus.equals, minus) };
  const isDistance = symbol?.section !== undefined && symbol.section === minus?.section && value.modifier === "";
  return isDistance ? addressOf(undefined, addend + symbol.offset - minus.offset) : value;
}

/** The number that `value` is, once its labels are laid out. It is the value or the size of `owner`. */
export function numberOf(value: Expression, owner: AssemblySymbol): number {
  const { symbol, minus, addend } = resolveAlias(value);
  if (symbol === undefined && minus === undefined) return addend;
  if (symbol?.section !== undefined && symbol.section === minus?.section) return addend + symbol.offset - minus.offset;
  throw new CompileError(`${describeSymbol(owner)} depends on something that this module does not define`);
}

/** The finished contents of a section. */
export function resolveSection(layout: SectionLayout): CompiledSection {
  const { section, align, fields } = layout;
  const bytes = layout.assemble();
  const fixups: Fixup[] = [];
  for (let i = 0; i < fields.length; i++) resolveField(fields[i], layout, bytes, fixups);
  fixups.sort((a, b) => a.offset - b.offset);
  const size = bytes.length + layout.reserved;
  if (section.type !== "nobits") return { section, align, size, bytes, fixups };
  if (fixups.length > 0 || bytes.some(Boolean))
    throw new CompileError(`the section ${section.name} can hold only zeros`);
  return { section, align, size, bytes: NO_BYTES, fixups };
}

function resolveField(field: Field, layout: SectionLayout, bytes: Uint8Array, fixups: Fixup[]): void {
  const { offset, size } = field;
  const { section, machine } = layout;
  const { symbol, minus, modifier, addend } = fold(field.value);
  // Subtracting a label of this section is subtracting the field's own address, give or take a known distance.
  const kind = field.kind ?? machine.dataFixup(size, minus !== undefined, modifier);
  let value = minus === undefined ? addend : addend + offset - minus.offset;
  if (symbol !== undefined || minus !== undefined || kind?.isRelative) {
    if (
      symbol === undefined ||
      kind === undefined ||
      (minus !== undefined && (field.kind || minus.section !== section))
    ) {
      const wanted = describeSymbol(symbol) + (minus === undefined ? "" : ` minus ${describeSymbol(minus)}`);
      throw new CompileError(`no relocation can express ${wanted} at offset ${offset} of ${section.name}`);
    }
    if (symbol.isTemporary && !symbol.isDefined) {
      throw new CompileError(`${describeSymbol(symbol)} is used but never defined`);
    }
    if (!kind.isRelative || !layout.isNear(symbol)) {
      fixups.push({ offset, kind, symbol, addend: value });
      return;
    }
    value += symbol.offset - offset;
  }
  if (kind === undefined ? storeWithin(bytes, offset, size, value, false) : kind.patch(bytes, offset, value)) return;
  throw new CompileError(`the value ${value} does not fit its field at offset ${offset} of ${section.name}`);
}
