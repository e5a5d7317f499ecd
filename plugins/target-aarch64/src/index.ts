// Puts the description of the machine together.
import { defineTarget } from "@ordo/codegen";
import type { Target } from "@ordo/core";
import { elfFormat } from "@ordo/elf";
import { linker } from "./encode/link.ts";
import { encoding } from "./encode/machine.ts";
import { MACHINE } from "./encode/relocations.ts";
import { Writer } from "./encode/writer.ts";
import { PROTECTIONS, protectionsOf } from "./instructions/branch-protection.ts";
import { dwarfNumber } from "./registers.ts";
import { baseline, RESTRICTIONS, subtargetOf } from "./subtargets.ts";

const DATA_LAYOUT = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32";

/** AArch64 Linux: Armv8.0-A with NEON. */
export const target: Target = defineTarget({
  dataLayout: DATA_LAYOUT,
  honours: [
    "ssp",
    "sspstrong",
    "sspreq",
    '"probe-stack"=inline-asm',
    "coldcc",
    "tailcc",
    "+reserve-x18",
    ...RESTRICTIONS,
    ...PROTECTIONS.flatMap((name) => [`"${name}"`, `!"${name}"`]),
  ],
  ...baseline,
  subtargetOf,
  encoding,
  newWriter(emission) {
    const writer = new Writer(emission);
    return (instruction) => writer.writeInstruction(instruction);
  },
  dwarfNumber,
  jumpTableEntries: () => "relative",
  objectFormat: elfFormat(MACHINE, protectionsOf),
  link: linker(DATA_LAYOUT),
});
