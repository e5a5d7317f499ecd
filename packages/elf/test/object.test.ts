import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ByteWriter } from "@ordo/assembler";
import { expect, test } from "vitest";
import {
  ElfSection,
  ElfSymbol,
  readObject,
  SectionFlag,
  SectionType,
  SymbolBinding,
  writeObject,
} from "../src/index.ts";

const RISCV_32 = { bits: 32, number: 243, flags: 0, hasAddends: true };
const X86_64 = { bits: 64, number: 62, flags: 0, hasAddends: true };
const I386 = { bits: 32, number: 3, flags: 0, hasAddends: false };

/** An object whose sections each have a group, a symbol, and a relocation against it. */
function groupedObject(machine, count) {
  const symbols = Array.from({ length: count }, (_, index) => {
    const symbol = new ElfSymbol(`f${index}`);
    const section = new ElfSection(`.text.f${index}`, SectionType.Progbits, SectionFlag.Alloc | SectionFlag.Group);
    const relocations = [{ offset: 0, type: 1, symbol, addend: machine.hasAddends ? -4 : 0 }];
    Object.assign(section, { bytes: new Uint8Array(8).fill(index), size: 8, relocations });
    section.group = { signature: symbol, isComdat: true };
    return Object.assign(symbol, { binding: SymbolBinding.weak, section, value: 4 });
  });
  return { machine, symbols, sections: symbols.map((symbol) => symbol.section) };
}

function readelf(bytes, flags) {
  const folder = mkdtempSync(join(tmpdir(), "ordo-elf-"));
  try {
    writeFileSync(join(folder, "a.o"), bytes);
    return execFileSync("readelf", [flags, join(folder, "a.o")], { encoding: "utf8", maxBuffer: 1 << 26 });
  } finally {
    rmSync(folder, { recursive: true });
  }
}

test.each([
  [RISCV_32, /R_RISCV_32 .* f2 - 4/],
  [X86_64, /R_X86_64_64 .* f2 - 4/],
  [I386, /R_386_32 .* f2/],
])("an object for %j is read back, by us and by readelf", (machine, relocation) => {
  const object = groupedObject(machine, 3);
  expect(readObject(writeObject(object), machine)).toEqual(object);
  expect(readelf(writeObject(object), "-Wrg")).toMatch(relocation);
});

test("an object can have more sections than 16 bits can count", () => {
  const bytes = writeObject(groupedObject(X86_64, 33000));
  expect(readelf(bytes, "-Ws")).toMatch(/WEAK +DEFAULT +66000 f32999\n/);
  expect(readObject(bytes, X86_64).symbols.at(-1).section.name).toBe(".text.f32999");
});

test("numbers are written in two's complement and as LEB128", () => {
  const out = new ByteWriter(0);
  out.integer(-(2 ** 32) - 1, 8);
  out.integer(-2n, 3);
  out.uleb(624485);
  out.uleb(1, 3);
  out.sleb(-123456);
  expect(Buffer.from(out.bytes).toString("hex")).toBe("fffffffffefffffffeffffe58e26818000c0bb78");
});
