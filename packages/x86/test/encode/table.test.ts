import { describe, expect, test } from "vitest";
import { INSTRUCTIONS, NO_REGISTER, op, RIP } from "../../src/instructions/index.ts";
import { allInstructions } from "../../src/instructions/table.ts";
import { assemble, emit, gnuAssemble, MODES, sectionOf } from "./binutils.ts";

const IMMEDIATES = [1, -128, 127, 128, 0x1234, -0x12345678, 0xffffffff];

const none = NO_REGISTER;

function addresses(bits, symbol) {
  const shapes = [
    [0, none, 1, 0],
    [4, none, 1, -128],
    [5, none, 1, 0],
    [3, 5, 8, 128],
    [none, 6, 4, 4],
    [none, none, 1, 40],
  ];
  if (bits === 64) shapes.push([12, 12, 2, 0], [13, 9, 1, 0], [RIP, none, 1, 8]);
  const plain = shapes.map(([base, index, scale, displacement]) => ({
    base,
    index,
    scale,
    displacement,
    segment: "",
    modifier: "",
  }));
  return [...plain, { ...plain[1], segment: "fs" }, { ...plain.at(-1), symbol }, { ...plain[0], symbol }];
}

/** Writes every instruction of the mode with many operands, each in a slot of 16 bytes. */
function writeTable(writer, emitter) {
  const { bits } = writer;
  const symbol = emitter.output.symbol("elsewhere");
  const places = addresses(bits, symbol);
  for (const {
    opcode,
    mode,
    form,
    stem,
    byteRegisters,
    immediateSize,
    vectorIndexSize,
    isVex,
    width,
  } of allInstructions()) {
    if (mode !== 0 && mode !== bits) continue;
    const registers = bits === 64 && !form.includes("s") ? 16 : byteRegisters ? 4 : 8;
    for (let i = 0; i < (form === "" || form === "l" ? 1 : places.length); i++) {
      // Those with VEX are many and alike, so each takes a third of the operands.
      if (isVex && form !== "" && (i + opcode) % 3 !== 0) continue;
      const slot = emitter.output.newLabel();
      emitter.output.label(slot);
      const [first, second] = [(i * 5) % registers, (i * 3 + 1) % registers];
      const more = [(i * 7 + 2) % registers, (i * 11 + 3) % registers];
      // GNU as exchanges with the accumulator in one byte, and reads `%st, %st(0)` as the opposite form.
      const least = stem === "xchg" || form === "st" ? 1 : 0;
      let address = stem === "lea" ? { ...places[i], segment: "" } : places[i];
      // A gather has an index, and its three vectors differ.
      const index = [4, 5, 6].find((register) => register !== first && register !== second) + (first & 8);
      if (vectorIndexSize > 0) address = { ...address, base: Math.max(address.base, none), index };
      if (vectorIndexSize > 0 && (first === second || index === first || index === second)) continue;
      const isWide = immediateSize === 8 || (stem === "mov" && form === "ri" && width === 64 && i === 8);
      const number = isWide
        ? 0x123456789abcdef0n
        : Number(BigInt.asIntN(8 * immediateSize, BigInt(IMMEDIATES[i % IMMEDIATES.length])));
      const immediate = i === 7 && immediateSize === 4 ? { symbol, addend: 4, modifier: "" } : number;
      if (form === "l") writer.branch(opcode, slot);
      else writer.emit(opcode, Math.max(first, least), Math.max(second, least), address, immediate, ...more);
      emitter.output.align(16);
    }
  }
}

describe.each(MODES)("every instruction in %i-bit mode", (bits) => {
  // In a data section both assemblers pad with zeros.
  const write = (writer, emitter) => {
    emitter.output.switchTo(emitter.output.section(".data"));
    writeTable(writer, emitter);
  };
  const text = Buffer.from(emit(bits, "assembly", "", write)).toString();
  const lines = text.split("\n").filter((line) => /^\t(?:[a-z]|\.byte)/.test(line));
  const listing = (object) => {
    const { bytes, relocations } = sectionOf(bits, object, ".data");
    return [...lines.map((line, i) => `${line} = ${bytes.slice(32 * i, 32 * i + 32)}`), ...relocations];
  };
  const differences = (object) => {
    const [ours, theirs] = [listing(object), listing(gnuAssemble(bits, text))];
    expect(ours.length).toBe(theirs.length);
    return ours.flatMap((line, i) => (line === theirs[i] ? [] : `${line}, not ${theirs[i]}`)).slice(0, 20);
  };

  test("is encoded as GNU as encodes its text", () => {
    expect(lines.length).toBeGreaterThan(8000);
    expect(differences(emit(bits, "object", "", write))).toEqual([]);
  });

  test("is parsed back from its text", () => {
    expect(differences(assemble(bits, text))).toEqual([]);
  });
});

test("register and memory forms are twins only where they mean the same", () => {
  expect(INSTRUCTIONS[op("add", 32, "rr")].memoryTwins).toEqual([op("add", 32, "mr"), op("add", 32, "rm")]);
  expect(INSTRUCTIONS[op("cmov", 64, "rr") + 5].memoryTwins).toEqual([-1, op("cmov", 64, "rm") + 5]);
  expect(INSTRUCTIONS[op("bt", 32, "rr")].memoryTwins).toEqual([-1, -1]);
  expect(INSTRUCTIONS[op("movsd", 0, "xx")].memoryTwins).toEqual([-1, -1]);
});

test("an operand that cannot be encoded is refused", () => {
  const write = (bits, ...operands) => emit(bits, "object", "", (writer) => writer.emit(...operands));
  expect(() => write(32, op("mov", 8, "rr"), 6, 0)).toThrow("only in 64-bit mode");
  expect(() => write(64, op("add", 64, "ri"), 0, 0, null, 2 ** 31)).toThrow("too wide");
  expect(() => write(32, op("add", 32, "ri"), 0, 0, null, 2 ** 32)).toThrow("too wide");
  expect(() => write(32, op("ret", 0, "i"), 0, 0, null, 68004)).toThrow("too wide");
  expect(() => write(32, op("add", 8, "ri"), 0, 0, null, -129)).toThrow("too wide");
});
