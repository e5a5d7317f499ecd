// What the assembler and the object format need to know about x86.
import type { ByteWriter, MachineEncoding, ObjectFormat, Output } from "@ordo/assembler";
import { type ElfMachine, elfFormat } from "@ordo/elf";
import { X86Parser } from "../assembly/assembler.ts";
import { Printer } from "../assembly/printer.ts";
import { dwarfNumber } from "../instructions/registers.ts";
import { Encoder } from "./encoder.ts";
import { fixupsOf } from "./fixups.ts";
import type { InstructionWriter } from "./writer.ts";

/** The ELF machine of each mode. */
export const MACHINES: Readonly<Record<32 | 64, ElfMachine>> = {
  32: { bits: 32, number: 3, flags: 0, hasAddends: false },
  64: { bits: 64, number: 62, flags: 0, hasAddends: true },
};

const STACK_POINTER = 4;
/** `GNU_PROPERTY_X86_FEATURE_1_AND`. */
const FEATURE_PROPERTY = 0xc0000002;

/** The no-op of each length that the processor manuals recommend. */
const NO_OPS: readonly (readonly number[])[] = [
  [],
  [0x90],
  [0x66, 0x90],
  [0x0f, 0x1f, 0x00],
  [0x0f, 0x1f, 0x40, 0],
  [0x0f, 0x1f, 0x44, 0, 0],
  [0x66, 0x0f, 0x1f, 0x44, 0, 0],
  [0x0f, 0x1f, 0x80, 0, 0, 0, 0],
  [0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
  [0x66, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
  [0x66, 0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
];

function fillCode(out: ByteWriter, count: number): void {
  const longest = NO_OPS.length - 1;
  for (let left = count; left > 0; left -= longest) out.append(NO_OPS[Math.min(left, longest)]);
}

/** The writer that suits an output. */
export function createWriter(output: Output): InstructionWriter {
  return output.kind === "object" ? new Encoder(output) : new Printer(output);
}

/** How the code of a mode becomes bytes. */
export function encoding(bits: 32 | 64): MachineEncoding {
  const fixups = fixupsOf(bits);
  const returnAddressRegister = bits === 64 ? 16 : 8;
  const wordSize = bits / 8;
  return {
    wordSize,
    unwind: {
      returnAddressRegister,
      onEntry: [
        ["def_cfa", dwarfNumber(STACK_POINTER, bits), wordSize],
        ["offset", returnAddressRegister, -wordSize],
      ],
    },
    functionAlign: { least: 1, preferred: 16 },
    dataFixup: (size, isRelative, modifier) => (isRelative ? fixups.relative : fixups.absolute)[modifier]?.[size],
    fillCode,
    newParser: (output, expressions) => new X86Parser(output, expressions),
  };
}

/** The objects of a mode. They say whether their code suits indirect-branch tracking and a shadow stack. */
export function objectFormat(bits: 32 | 64): ObjectFormat {
  return elfFormat(MACHINES[bits], (module) => [
    [FEATURE_PROPERTY, (module.flag("cf-protection-branch") ? 1 : 0) | (module.flag("cf-protection-return") ? 2 : 0)],
  ]);
}
