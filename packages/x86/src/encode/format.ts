// What the machine-independent emitter needs to know about x86.
import type { ModuleEmitter, ObjectFormat } from "@ordo/codegen";
import type { ByteWriter, ElfMachine } from "@ordo/elf";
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

/** The writer that suits an emitter's output. */
export function createWriter(emitter: ModuleEmitter): InstructionWriter {
  const { output } = emitter;
  return output.kind === "object" ? new Encoder(emitter, output) : new Printer(emitter, output);
}

/** The objects and assembly text of a mode. */
export function objectFormat(bits: 32 | 64): ObjectFormat {
  const fixups = fixupsOf(bits);
  const returnAddressRegister = bits === 64 ? 16 : 8;
  const wordSize = bits / 8;
  return {
    machine: MACHINES[bits],
    unwind: {
      returnAddressRegister,
      onEntry: [
        { kind: "cfa", register: dwarfNumber(STACK_POINTER, bits), offset: wordSize },
        { kind: "saved", register: returnAddressRegister, offset: -wordSize },
      ],
    },
    functionAlign: { least: 1, preferred: 16 },
    dataFixup: (size, isRelative, modifier) => (isRelative ? fixups.relative : fixups.absolute)[modifier]?.[size],
    fillCode,
    assemble: (text, emitter) => createWriter(emitter).assemble(text),
  };
}
