// Every row of the instruction table, against LLVM's assembler and against the parser.
import { execFileSync } from "node:child_process";
import { AssemblyReader, newOutput } from "@ordo/assembler";
import { Module } from "@ordo/core";
import { readObject } from "@ordo/elf";
import { expect, test } from "vitest";
import { Assembler } from "../src/encode/assembler.ts";
import { encoding } from "../src/encode/machine.ts";
import { MACHINE } from "../src/encode/relocations.ts";
import { ASSEMBLY_FAMILIES } from "../src/instructions/assembly-rows.ts";
import { encodeMask } from "../src/instructions/fields.ts";
import { opcodesOf } from "../src/instructions/opcodes.ts";
import { FAMILIES } from "../src/instructions/table.ts";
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
  const object = execFileSync(
    "llvm-mc-22",
    ["-triple=aarch64-linux-gnu", "-mattr=+lse,+crc,+rcpc,+aes,+bti,+el3", "-filetype=obj"],
    { input },
  );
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
  code: 0x1234, flags: 0x15a, float: 0xc3, octet: 0xb5, hint: 21, barrier: 10, prefetch: 19, system: 0xde83, lane: 1, left: 5, right: 3,
};
const fieldsOf = ({ pieces }) => pieces.flatMap((piece) => piece.name ?? []);
const rows = opcodesOf([...FAMILIES, ...ASSEMBLY_FAMILIES]).filter(({ pieces }) => !pieces.includes("@"));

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
      for (const mode of [1, 3]) assembler.accessStepping(opcode, register, 3, -77, mode);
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
  const readable = rows.filter((opcode) => !fieldsOf(opcode).some((name) => name === "float"));
  const text = `${assemble("assembly", (output) => {
    for (const opcode of readable) writeRow(new Assembler(output), opcode, 31);
  })}
    1: mov x29, sp; mov w3, #77; neg x1, x2; mvn w1, w2; lsl x1, x2, #3; lsr w1, w2, 4; asr x1, x2, #63; ror w1, w2, #7
    ldr x1, [sp, #16]; strb w1, [x2]; ldr q3, [x2, #-16]; ADD X1, X2, X3
    cbnz w1, 1b; tbz x3, #40, 2f; tbnz x3, #4, 2f; b.cs 1b; bne 2f; b 1b; bl 2f
    mov x1, #-3; add fp, lr, #(1 << 4) + 2; mov w1, #0xffff0000; mov x2, #0xff00ff00ff00ff00; mov w2, #-65537; mov v1.16b, v2.16b; mov v1.s[2], w3; mov x1, v2.d[1]
    add x1, x2, #-8; cmp w1, #-1; subs x1, x2, -4; and x1, x2, #-16; tst w1, #-2; bic w1, w2, #3; eor x1, x2, x3, ror #5
    negs x1, x2; ngc w1, w2; mneg x1, x2, x3; cinc x1, x2, ne; cneg w1, w2, lt; cinv x1, x2, cs; sxtb w1, w2; sxth x1, w2; uxth w1, w2
    ubfx x1, x2, #3, #61; sbfx w1, w2, #0, #5; ubfiz w1, w2, #3, #4; sbfiz x1, x2, #63, #1; bfi x1, x2, #0, #9; bfxil w1, w2, #7, #3
    ldr x1, [x2], #8; strb w1, [x2, #-1]!; ldur x1, [x2, #8]; ldr w1, [x2, x3]; ldr x1, [x2, w3, sxtw #3]; ldrh w1, [x2, x3, lsl #1]
    ldp x1, x2, [sp]; stp q1, q2, [x3, #-32]!; ldp w1, w2, [x3], 8; ldxr x1, [x2, #0]; ldr d1, [x2, w3, uxtw]
    mrs x1, cntfrq_el0; msr fpsr, x2; mrs x1, MIDR_EL1; isb sy; bti jc; wfe; .inst 0xd503201f; .arch_extension lse
    adr x1, 1b; adrp x1, far; add x1, x1, :lo12:far+8; ldr w2, [x1, #:lo12:far]; adrp x2, :got:far; ldr x2, [x2, :got_lo12:far]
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
  "add x1, x2, x3, ror #1",
  "ubfx w1, w2, #30, #3",
  "bfi x1, x2, #3, #0",
  "mov x1, #0x12345",
  "mov w1, #0x100000000",
  "and w1, w2, #-0x100000002",
  "ldr x1, [x1], #8",
  "ldp x1, x1, [x2]",
  "ldp x1, x2, [x3, #4]",
  "ldr x1, [x2, x3, lsl #2]",
  "ldr x1, [x2, w3]",
  "ldur x1, [x2, #256]",
  "add x1, x1, :got:far",
  "dmb oshx",
  "fjcvtzs w1, d2",
])("the parser refuses %s", (text) => expect(() => byParser(text)).toThrow(/is not supported/));
