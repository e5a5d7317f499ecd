// Puts the description of the machine together.
import { defineTarget } from "@ordo/codegen";
import type { Target } from "@ordo/core";
import { elfFormat } from "@ordo/elf";
import { classifyC } from "./abi/c-types.ts";
import { frame } from "./abi/frame.ts";
import { callingRules } from "./abi/places.ts";
import { costs } from "./costs.ts";
import { linker } from "./encode/link.ts";
import { encoding } from "./encode/machine.ts";
import { MACHINE } from "./encode/relocations.ts";
import { Writer } from "./encode/writer.ts";
import { PROTECTIONS, protectionsOf } from "./instructions/branch-protection.ts";
import { instructions } from "./instructions/hooks.ts";
import { legality } from "./legality.ts";
import { dwarfNumber, registers } from "./registers.ts";
import { newSelector } from "./select/selector.ts";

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
    ...PROTECTIONS.flatMap((name) => [`"${name}"`, `!"${name}"`]),
  ],
  costs,
  legality,
  registers,
  instructions,
  abi: { ...callingRules, frame, classifyC },
  newSelector,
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
