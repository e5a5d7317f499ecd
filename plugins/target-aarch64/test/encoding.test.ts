// Every row of the instruction table, against LLVM's assembler and against the parser.
import { execFileSync } from "node:child_process";
import { AssemblyReader, newOutput } from "@ordo/assembler";
import { Module } from "@ordo/core";
import { readObject } from "@ordo/elf";
import { expect, test } from "vitest";
import { Assembler } from "../src/encode/assembler.ts";
import { encoding } from "../src/encode/machine.ts";
import { MACHINE } from "../src/encode/relocations.ts";
import { encodeMask } from "../src/instructions/fields.ts";
import { allOpcodes } from "../src/instructions/opcodes.ts";
import { TRANSFERS } from "../src/instructions/transfers.ts";

/** What `write` makes, as bytes or as text. */
function assemble(format, write) {
  const output = newOutput(format, encoding);
  output.switchTo(output.section(".text"));
  write(output);
  const { text, sections } = output.finish(new Module("test"));
  return text ?? Buffer.from(sections[0].bytes).toString("hex").match(/.{8}/g);
}

function byLlvm(input) {
  const object = execFileSync("llvm-mc-22", ["-triple=aarch64-linux-gnu", "-filetype=obj"], { input });
  const { bytes } = readObject(new Uint8Array(object), MACHINE).sections.find(({ name }) => name === ".text");
  return Buffer.from(bytes).toString("hex").match(/.{8}/g);
}

const byParser = (text) => assemble("object", (output) => new AssemblyReader(output).read(text, "test"));

function expectSameAsLlvm(write) {
  const [words, text] = ["object", "assembly"].map((format) =>
    assemble(format, (output) => write(new Assembler(output))),
  );
  expect(words).toEqual(byLlvm(text));
}

// biome-ignore format: a table
const SAMPLES = {
  shift: 0x45, extend: 0x2b, number: 0x7b000, mask: 0xff0n, halfword: 0x11234, bitfield: 0x149, position: 7, byte: 9,
  code: 0x1234, flags: 0x15a, float: 0xc3, lane: 1, left: 5, right: 3,
};
const fieldsOf = ({ pieces }) => pieces.flatMap((piece) => piece.name ?? []);
const rows = allOpcodes().filter(({ pieces }) => !pieces.includes("@"));

function writeRow(assembler, opcode, top) {
  const registers = opcode.operands.map(({ bank, position }) => ("WX".includes(bank) ? 0 : 32) + top - 3 * position);
  assembler.write(opcode, registers, SAMPLES[fieldsOf(opcode).find((name) => name in SAMPLES)] ?? 0, 11);
}

test("every row", () => {
  expectSameAsLlvm((assembler) => {
    for (const opcode of rows) for (const top of [31, 18]) writeRow(assembler, opcode, top);
  });
});

test("every load and store, in every mode", () => {
  expectSameAsLlvm((assembler) => {
    for (const opcode of TRANSFERS) {
      const register = "WX".includes(opcode.bank) ? 21 : 53;
      for (const offset of [0, 1, -256, 48, 4095, 4097, 70_000, -70_001, 2 ** 26])
        assembler.accessAt(opcode, register, 31, offset);
      for (const extension of [0, 2, 6])
        for (const isScaled of [false, opcode.bytes > 1])
          assembler.accessIndexed(opcode, register, 3, 9, extension, isScaled);
      for (const mode of opcode.pair ? [1, 2, 3] : [])
        assembler.accessPair(opcode.pair, [register, register - 2], 31, -32, mode);
    }
  });
});

test("every mask", () => {
  const masks = [];
  for (let size = 2n; size <= 64n; size *= 2n) {
    for (let ones = 1n; ones < size; ones++) {
      for (let rotation = 0n; rotation < size; rotation++) {
        const run = ((1n << ones) - 1n) << rotation;
        masks.push(BigInt.asUintN(Number(size), run | (run >> size)) * ((2n ** 64n - 1n) / ((1n << size) - 1n)));
      }
    }
  }
  expectSameAsLlvm((assembler) => {
    for (const mask of masks) assembler.put("eor#", 64, [1, 2], mask);
  });
  expect([0n, 5n, 0xffffffffn, 0x00ff01ffn].map((mask) => encodeMask(mask, 32))).toEqual([-1, -1, -1, -1]);
});

test("the parser reads the rows and their usual other spellings", () => {
  const readable = rows.filter((opcode) => !fieldsOf(opcode).some((name) => name === "float" || name === "small"));
  const text = `${assemble("assembly", (output) => {
    for (const opcode of readable) writeRow(new Assembler(output), opcode, 31);
  })}
    1: mov x29, sp; mov w3, #77; neg x1, x2; mvn w1, w2; lsl x1, x2, #3; lsr w1, w2, 4; asr x1, x2, #63; ror w1, w2, #7
    ldr x1, [sp, #16]; strb w1, [x2]; ldr q3, [x2, #-16]; ADD X1, X2, X3
    cbnz w1, 1b; tbz x3, #40, 2f; b.cs 1b; bne 2f; b 1b; bl 2f
    2: ret`;
  expect(byParser(text)).toEqual(byLlvm(text));
});

test.each([
  "add x1, x2, #4097",
  "add x1, w2, w3",
  "and x1, x2, #5",
  "ldr x1, [x2, #40000]",
  "lsl w1, w2, #32",
  "mov x31, x1",
  "casal x1, x2, [x3]",
])("the parser refuses %s", (text) => expect(() => byParser(text)).toThrow(/is not supported/));
