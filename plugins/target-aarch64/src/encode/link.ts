// How Ordo's own linker treats the machine.
import { alignUp } from "@ordo/assembler";
import { runtimeHelpers } from "@ordo/codegen";
import type { Target } from "@ordo/core";
import { glibcLinker, type LinkTarget, type RelocationRule } from "@ordo/elf";
import { PROTECTION_PROPERTY, PROTECTIONS } from "../instructions/branch-protection.ts";
import { opcodeOf } from "../instructions/opcodes.ts";
import type { Name } from "../instructions/table.ts";
import { SCRATCH, SECOND_SCRATCH } from "../registers.ts";
import { findHazards } from "./erratum.ts";
import { MACHINE, NO_OPERATION, RELOCATIONS as R, replaceBits } from "./relocations.ts";

const wordOf = (name: Name, ...registers: number[]): number => opcodeOf(name, 0).encode(registers, 0, 0);

/** `rule`, applied to the instruction `word` in place of the one that is there. */
function instead(word: number, rule: RelocationRule): RelocationRule {
  const write = (bytes: Uint8Array, offset: number, value: number): boolean => {
    replaceBits(bytes, offset, -1, word);
    return rule.write(bytes, offset, value);
  };
  return { ...rule, write };
}

const RULES = new Map<number, RelocationRule>(Object.values(R).map((rule) => [rule.type, rule]));

/** Without a loader, a call through a descriptor becomes a load of the offset that it would have returned. */
const STATIC_RULES = new Map<number, RelocationRule>([
  ...RULES,
  [R.TLSDESC_PAGE.type, instead(wordOf("adrp", 0), R.GOTTPREL_PAGE)],
  [R.TLSDESC_LD_LO12.type, instead(wordOf("ldr@", 0, 0), R.GOTTPREL_LO12)],
  [R.TLSDESC_ADD_LO12.type, instead(NO_OPERATION, R.TLSDESC_CALL)],
  [R.TLSDESC_CALL.type, instead(NO_OPERATION, R.TLSDESC_CALL)],
]);

/** The thread pointer points at this many bytes, which the executable's block follows. */
const CONTROL_BLOCK_SIZE = 16;
const STUB_SIZE = 16;
const DT_AARCH64_BTI_PLT = 0x70000001;

const target: LinkTarget = {
  machine: MACHINE,
  baseAddress: 0x400000,
  pageSize: 0x10000,
  // biome-ignore format: one family a line
  dynamic: {
    word: R.ABS64.type, copy: 1024, slot: 1025, jumpSlot: 1026, relative: 1027, indirect: 1032,
    module: 1028, blockOffset: 1029, threadOffset: 1030, descriptor: 1031,
  },
  rule: (type, _bytes, _offset, isStatic) => (isStatic ? STATIC_RULES : RULES).get(type),
  threadBlockOffset: (_, align) => alignUp(CONTROL_BLOCK_SIZE, align),
  stubSize: STUB_SIZE,
  stubsNeedTable: false,
  writeStub(out, address, slot) {
    const stub = new Uint8Array(STUB_SIZE);
    const distance = slot - (address - (address % 4096));
    // An entry may stand for its function's address, and so be the target of a computed call.
    replaceBits(stub, 0, -1, wordOf("bti-call"));
    instead(wordOf("adrp", SCRATCH), R.GOT_PAGE).write(stub, 4, distance);
    instead(wordOf("ldr@", SECOND_SCRATCH, SCRATCH), R.GOT_LO12).write(stub, 8, distance);
    replaceBits(stub, 12, -1, wordOf("br", SECOND_SCRATCH));
    out.append(stub);
  },
  detours: {
    jump: Uint8Array.of(0, 8, 16, 24).map((shift) => wordOf("b") >> shift),
    types: [R.JUMP26.type, R.CALL26.type],
    reach: 2 ** 27,
    findHazards,
  },
  protections: { property: PROTECTION_PROPERTY, features: 2 ** PROTECTIONS.length - 1, tags: [DT_AARCH64_BTI_PLT] },
};

/** The loader jumps here. A process starts with no caller, and in x0 what to call at exit. */
const ENTRY = `.cfi_startproc; .cfi_undefined 30; hint #34; mov x29, xzr; mov x30, xzr; mov x1, x0; add x0, sp, #0
  bl start_program; brk #1; .cfi_endproc`;

/** The `link` of the target. */
export const linker = (dataLayout: string): NonNullable<Target["link"]> =>
  glibcLinker({
    architecture: "aarch64",
    dataLayout,
    target,
    entry: ENTRY,
    flags: PROTECTIONS,
    helpers: runtimeHelpers,
  });
