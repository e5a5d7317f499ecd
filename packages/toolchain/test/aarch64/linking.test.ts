// What Ordo's linker does for AArch64 alone: veneers, erratum 843419 and branch protection.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { compile } from "@ordo/driver/node";
import { expect, test, vi } from "vitest";
import { irOf, run, scratch, toolchain } from "../native.ts";
import { ARM, emulate, irOfFile, linkWithOrdo, SYSTEM_ROOT } from "./emulator.ts";

vi.setConfig({ testTimeout: 300_000 });

const EXIT = "mov x8, #93; svc #0";

async function linkText(text) {
  const [object, output] = [scratch("text.o"), scratch("bare")];
  run(
    "llvm-mc-22",
    ["-triple=aarch64-linux-gnu", "-filetype=obj", "-o", object],
    `.globl _start\n${text.replaceAll(";", "\n")}`,
  );
  await compile(
    { name: object, bytes: readFileSync(object) },
    { ...toolchain, triple: ARM.triple, output, nostdlib: true, static: true },
  );
  return output;
}

/** Sections that take no room in the object, and 48 MB each in the program. */
const gaps = (name, count) =>
  Array.from({ length: count }, (_, i) => `.section .text.${name}${i},"axR",@nobits; .zero 48 << 20`).join("\n");

test("calls reach across twice their range, both ways, and one of a missing weak function does nothing", async () => {
  const program = await linkText(`.weak missing
    .section .text.first,"ax"; _start: mov x0, #40; bl missing; bl far; sub x0, x0, #43; ${EXIT}
    near: add x0, x0, #1; ret
    ${gaps("gap", 6)}
    .section .text.last,"ax"; far: add x0, x0, #2; b near`);
  emulate(program);
});

test("a call across a section that is larger than its range is refused", async () => {
  const text = `.section .text.first,"ax"; _start: bl far
    .section .text.gap,"axR",@nobits; .zero 130 << 20
    .section .text.last,"ax"; far: ret`;
  await expect(linkText(text)).rejects.toThrow(/is out of reach/);
});

test.each([
  [0xff8, "", 2],
  [0xffc, "add x5, x5, #1", 3],
  [0xff4, "", undefined],
])(
  "an access after an adrp at %i in its page, and `%s`, is moved if the erratum affects it",
  async (offset, between, moved) => {
    const program = await linkText(`.text; .p2align 12; _start: b 1f; .org ${offset}
    1: adrp x1, value; str xzr, [sp, #-16]!; ${between}; ldr x0, [x1, :lo12:value]; sub x0, x0, #77; ${EXIT}
    .org ${0x1ff8}; .word 0x90000001, 0xf90003ff, 0xf9400020
    .data; .zero 24; value: .quad 77`);
    emulate(program);
    const listing = run("llvm-objdump-22", ["-d", "-j", ".text", "--no-show-raw-insn", program]);
    const names = [...listing.slice(listing.search(/.*adrp/)).matchAll(/^ +\w+:\s+(\w+)/gm)].map(([, name]) => name);
    expect(names.slice(0, 4).indexOf("b")).toBe(moved ?? -1);
    expect(readFileSync(program).includes(Buffer.from("01000090ff0300f9200040f9", "hex")), "data stays").toBe(true);
  },
);

const PROTECTED = "-mbranch-protection=standard";
const featuresOf = (file) => /aarch64 feature: (.*)/.exec(run("llvm-readelf-22", ["-n", file]))?.[1];

test("a program has the protections that all its objects have, and runs with them", async () => {
  const source =
    'int puts(const char *); int (*volatile f)(const char *); int main(void) { f = puts; return f("x") < 0; }';
  for (const model of ["-fPIE", "-fno-pic"]) {
    const relocationModel = model === "-fPIE" ? "pic" : "static";
    const program = await linkWithOrdo(irOf(source, ARM, PROTECTED, model), { relocationModel });
    expect([featuresOf(program), emulate(program)]).toEqual(["BTI, PAC, GCS", "x\n"]);
  }
  expect(featuresOf(await linkWithOrdo(irOf(source, ARM, "-mbranch-protection=bti")))).toBe("BTI");
  expect(featuresOf(await linkWithOrdo(irOf(source, ARM)))).toBeUndefined();
  emulate(await linkWithOrdo(irOfFile("targets.c", PROTECTED), { nostdlib: true, static: true }));
});

test("the system enforces what a program claims", async () => {
  const source = 'int main(void) { __asm__("br %0" :: "r"((char *)main + 4)); }';
  const program = await linkWithOrdo(irOf(source, ARM, PROTECTED));
  const { signal } = spawnSync("sh", ["-c", 'ulimit -c 0; exec qemu-aarch64 -L "$0" "$1"', SYSTEM_ROOT, program], {
    timeout: 20_000,
  });
  expect(signal).toBe("SIGILL");
});

test("a program uses the functions, variables and thread-local variables of a library", async () => {
  const library = "int count = 3; _Thread_local int own = 4; int sum(void) { return count + own++; }";
  const output = await linkWithOrdo(irOf(library, ARM, "-fPIC", PROTECTED), {
    shared: true,
    output: scratch("libsum.so"),
  });
  expect(featuresOf(output)).toContain("BTI");
  const main =
    "extern int count, sum(void); extern _Thread_local int own; int main(void) { count++; return sum() + own - 13; }";
  emulate(
    await linkWithOrdo(irOf(main, ARM), { libraries: ["sum"], libraryPaths: [scratch("")], rpath: [scratch("")] }),
  );
});
