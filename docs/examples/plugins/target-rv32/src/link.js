// A static linker at its smallest: every section goes into one segment, which can be read, written and run.
import { alignUp, ByteWriter } from "@ordo/assembler";
import { runtimeHelpers } from "@ordo/codegen";
import { CompileError, DataLayout } from "@ordo/core";
import { readObject, SectionFlag, SpecialSection, SymbolBinding } from "@ordo/elf";
import { FIXUPS } from "./encoding.js";
import { blockMoves, startupObject } from "./runtime.js";

export const MACHINE = { bits: 32, number: 243, flags: 0, hasAddends: true };
const BASE_ADDRESS = 0x10000;
const FILE_HEADER_SIZE = 52;
const SEGMENT_HEADER_SIZE = 32;

/** The definition of each global name, and the names that are needed and have none. */
function resolve(objects) {
  const definitions = new Map();
  const globals = objects.flatMap(({ symbols }) => symbols).filter(({ binding }) => binding !== SymbolBinding.local);
  for (const symbol of globals.filter(({ section }) => section !== undefined)) {
    const known = definitions.get(symbol.name);
    if (known?.binding === SymbolBinding.global && symbol.binding === SymbolBinding.global) {
      throw new CompileError(`the symbol '${symbol.name}' is defined twice`);
    }
    if (known === undefined || symbol.binding === SymbolBinding.global) definitions.set(symbol.name, symbol);
  }
  const needed = globals.filter(
    ({ binding, special }) => binding !== SymbolBinding.weak || special !== SpecialSection.Undefined,
  );
  return {
    definitions,
    missing: [...new Set(needed.map(({ name }) => name))].filter((name) => !definitions.has(name)),
  };
}

function headers(entry, size) {
  const out = new ByteWriter();
  const put = (bytes, ...values) => {
    for (const value of values) out.integer(value, bytes);
  };
  out.append([0x7f, 0x45, 0x4c, 0x46, 1, 1, 1]);
  out.zeros(9);
  put(2, /* executable */ 2, MACHINE.number);
  put(4, /* version */ 1, entry, FILE_HEADER_SIZE, /* no sections or flags */ 0, 0);
  put(2, FILE_HEADER_SIZE, SEGMENT_HEADER_SIZE, /* segments */ 1, 0, 0, 0);
  put(4, /* loadable */ 1, 0, BASE_ADDRESS, BASE_ADDRESS, size, size, /* rwx */ 7, 0x1000);
  return out.bytes.subarray(0, FILE_HEADER_SIZE + SEGMENT_HEADER_SIZE);
}

/** Links objects, with whichever run-time helpers they need. */
export function link(inputs, context, dataLayout) {
  const objects = [startupObject(), ...inputs.map(({ bytes }) => readObject(bytes, MACHINE))];
  for (const supply of [runtimeHelpers, blockMoves]) {
    // On this machine a helper may need others, as complex arithmetic needs that of floats.
    for (;;) {
      const module = supply(resolve(objects).missing, new DataLayout(dataLayout));
      if (module === undefined) break;
      module.triple = "riscv32";
      objects.push(readObject(context.compile(module), MACHINE));
    }
  }
  const { definitions, missing } = resolve(objects);
  if (missing.length > 0) throw new CompileError(`undefined symbol '${missing[0]}'`);

  const offsets = new Map();
  let size = FILE_HEADER_SIZE + SEGMENT_HEADER_SIZE;
  for (const section of objects.flatMap(({ sections }) => sections).filter(({ flags }) => flags & SectionFlag.Alloc)) {
    offsets.set(section, alignUp(size, section.align));
    size = offsets.get(section) + section.size;
  }
  const addressOf = (symbol) => {
    const defined = symbol.binding === SymbolBinding.local ? symbol : definitions.get(symbol.name);
    return defined === undefined ? 0 : BASE_ADDRESS + offsets.get(defined.section) + defined.value;
  };
  const image = new Uint8Array(size);
  image.set(headers(addressOf(definitions.get("_start")), size));
  for (const [section, start] of offsets) {
    image.set(section.bytes, start);
    for (const { offset, type, symbol, addend } of section.relocations) {
      const fixup = Object.values(FIXUPS).find((each) => each.type === type);
      const origin = fixup?.isRelative ? BASE_ADDRESS + start + offset : 0;
      if (!fixup?.patch(image, start + offset, addressOf(symbol) + addend - origin)) {
        throw new CompileError(`cannot apply a relocation of type ${type} against '${symbol.name}'`);
      }
    }
  }
  return image;
}
