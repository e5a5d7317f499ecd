// The AArch64 target, with its programs run under qemu-user. ORDO_OPERATIONS=all runs the whole catalogue.
import { readFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { irOf, objectOf, run, scratch } from "../native.ts";
import { catalogue } from "../operations/catalogue.ts";
import { programFor, randomSource } from "../operations/program.ts";
import { ARM, emulate, irOfFile, linkWithLld, linkWithOrdo, pathOf, textOf } from "./emulator.ts";

vi.setConfig({ testTimeout: 600_000 });

const ONE_IN = process.env.ORDO_OPERATIONS === "all" ? 1 : 48;

test.each([0, 2])("operations agree with the interpreter at -O%i", async (level) => {
  const random = randomSource(level + 1);
  const operations = [...catalogue.values()]
    .flat()
    .filter(({ body }) => !body.includes("x86_fp80") && random(ONE_IN) === 0);
  const program = await linkWithOrdo(programFor(operations, 16, random), { level });
  const printed = run("sh", ["-c", 'qemu-aarch64 -L /usr/aarch64-linux-gnu "$0" || echo failed', program]);
  expect([...printed.matchAll(/^(\d+) /gm)].map(([, number]) => operations[number].body)).toEqual([]);
  expect(printed).not.toContain("failed");
});

test.each([0, 2])("calls to and from clang's code at -O%i", async (level) => {
  run("clang-22", [...ARM.flags, "-O1", "-w", "-DPEER", "-c", pathOf("calls.c"), "-o", scratch("peer.o")]);
  emulate(linkWithLld(await objectOf(irOfFile("calls.c"), ARM, { level }), scratch("peer.o")));
});

test.each([
  ["for an executable", ["-fstack-protector-all", "-fstack-clash-protection"], {}],
  ["for a library", ["-fPIC", "-fomit-frame-pointer"], { level: 0 }],
  ["linked statically", ["-fPIC"], { static: true }],
])("threads, atomics, large frames and assembly, %s", async (_, flags, options) => {
  emulate(await linkWithOrdo(irOfFile("system.c", ...flags), options));
});

test.each(["none", "standard"])("exceptions, with -mbranch-protection=%s", async (protection) => {
  const ir = irOfFile("../programs/lowering-unwinding.cpp", `-mbranch-protection=${protection}`);
  emulate(linkWithLld(await objectOf(ir, ARM)));
});

test("computed jumps pass where the processor checks their targets", async () => {
  const object = await objectOf(irOfFile("targets.c", "-mbranch-protection=standard"), ARM);
  const program = linkWithLld("-nostdlib", "-static", object);
  expect(run("llvm-readelf-22", ["-n", program])).toContain("BTI, PAC");
  emulate(program);
});

test.each(["-fPIC", "-fPIE", "-ftls-model=initial-exec"])(
  "LLVM assembles the text to the code of the object, with %s",
  async (flag) => {
    const ir = irOfFile("system.c", "-fPIC", "-mbranch-protection=standard", flag);
    await textOf(ir);
    run("llvm-mc-22", ["-triple=aarch64-linux-gnu", "-filetype=obj", scratch("ordo.s"), "-o", scratch("llvm.o")]);
    const codeOf = (object) => run("llvm-readelf-22", ["-x", ".text", object]);
    expect(codeOf(await objectOf(ir, ARM))).toBe(codeOf(scratch("llvm.o")));
  },
);

test.each([
  ["unsigned _BitInt(256) f(unsigned _BitInt(256) *p) { return p[0] + p[1]; }", /adds.*adcs.*adcs.*adcs/s],
  ["int f(int *p, int i) { return p[i]; }", /ldr w0, \[x0, w1, sxtw #2\]/],
  ["long f(long a, long b) { return a ^ (b >> 7); }", /eor x0, x\d, x1, asr #7/],
  ["char *f(char *p, char *c) { *c = *p; return p + 1; }", /ldrb w\d, \[x0\], #1/],
  ["long *f(long *p, long x) { *--p = x; return p; }", /str x1, \[x0, #-8\]!/],
  ["long *f(long *p, long x) { p[0] = p[1] = x; return p + 2; }", /stp x1, x1, \[x0\], #16/],
  ["long f(long *p, long x) { return (p[0] * x ^ x) - p[1]; }", /ldp/],
  ["long f(long *p, long *q) { long a = p[0]; *q = 1; return a - p[1]; }", /ldr.*str.*ldr/s],
  ["struct s { int a : 3, b : 7; }; void f(struct s *p, int x) { p->b = x; }", /bfi w\d, w1, #3, #7/],
  ["long f(long x, long y) { return x & ~255 | y >> 9 & 255; }", /bfxil x0, x1, #9, #8/],
  ["long f(long x) { return x << 20 >> 50; }", /sbfx x0, x0, #30, #14/],
  ["long f(int a, int b, long c) { return (long)a * b + c; }", /smaddl x0, w\d, w\d, x2/],
  ["int f(int a, int b) { return a > 7 && b != -3 ? a : b; }", /cmp.*ccmn.*csel/s],
  ["long f(long a, int b) { return a + 4 * (long)b; }", /add x0, x0, w1, sxtw #2/],
  ["int f(int *p) { return __atomic_load_n(p, __ATOMIC_ACQUIRE); }", /ldar w0/],
  ["void f(int *p) { __atomic_store_n(p, 1, __ATOMIC_SEQ_CST); }", /stlr w/],
  ["int f(int *p) { return __atomic_fetch_add(p, 1, __ATOMIC_ACQ_REL); }", /ldaxr.*stlxr/s],
  ["int f(int *p) { return __atomic_fetch_add(p, 1, __ATOMIC_RELAXED); }", /ldxr.*stxr/s],
  ["void f(void) { __atomic_thread_fence(__ATOMIC_RELEASE); }", /dmb ish\n/],
])("selects %s", async (source, pattern) => {
  expect(await textOf(irOf(source, ARM, "-Xclang", "-fexperimental-max-bitint-width=256"))).toMatch(pattern);
});

test("a function without attributes has the protection that its module promises", async () => {
  const flag = '!llvm.module.flags = !{!0}\n!0 = !{i32 8, !"branch-target-enforcement", i32 1}';
  expect(await textOf(`define void @f() { ret void }\n${flag}`)).toContain("hint #34");
});

test("a large frame is probed at each page", async () => {
  const source = "void g(char *); void f(void) { char bytes[10000]; g(bytes); }";
  expect((await textOf(irOf(source, ARM, "-fstack-clash-protection"))).match(/ldr xzr, \[sp\]/g)).toHaveLength(3);
});

test.each([
  ["-mbranch-protection=pac-ret+b-key", /b_key/],
  ["-mbranch-protection=pac-ret+pc", /pauth-lr/],
  ["-march=armv8-a+nosimd", /-neon without/],
  ["-mtp=el1", /tpidr-el1/],
  ["-ffixed-x20", /reserve-x20/],
  ["-mharden-sls=all", /harden-sls/],
])("refuses %s", async (flag, message) => {
  const error = await textOf(irOf("void g(int *); void f(void) { int x; g(&x); }", ARM, flag)).catch(
    (thrown) => thrown,
  );
  expect(`${error.message} ${error.notes}`).toMatch(message);
});

test.each(["<8 x half>", "<4 x i8>", "<4 x i1>", "<1 x i32>"])(
  "refuses to pass %s to other compilers' code",
  async (type) => {
    await expect(textOf(`define ${type} @f(${type} %x) { ret ${type} %x }`)).rejects.toThrow(`passing ${type}`);
  },
);

test.each([
  'define void @f() "aarch64_new_za" { ret void }',
  'declare void @g() "aarch64_pstate_sm_enabled"\ndefine void @f() { call void @g()\nret void }',
])("refuses the state of SME in %s", async (text) => {
  await expect(textOf(text)).rejects.toThrow('the attribute "aarch64_');
});

test.each([
  ["define x86_fp80 @f(x86_fp80 %x) { %y = call x86_fp80 @llvm.sqrt(x86_fp80 %x)\nret x86_fp80 %y }", "of x86_fp80"],
  ["define aarch64_vector_pcs void @f() { ret void }", "the calling convention aarch64_vector_pcs"],
  [
    "define void @f(ptr addrspace(270) %p) { atomicrmw add ptr addrspace(270) %p, i8 1 monotonic\nret void }",
    "address space 270",
  ],
  ["define void @f(ptr addrspace(271) %p) { call addrspace(271) void %p()\nret void }", "a pointer of 32 bits"],
  [
    'define void @f(ptr %p) "target-features"="-fp-armv8,-neon" { atomicrmw fadd ptr %p, float 1.0 monotonic\nret void }',
    "-mgeneral-regs-only",
  ],
  ['define void @f() { call void asm "", "I"(i32 4097)\nret void }', 'the constraint "I"'],
])("refuses %s", async (text, message) => {
  await expect(textOf(text)).rejects.toThrow(message);
});

test.each([
  [270, /sxtw x\d, w0/g, 2n ** 64n - 16n],
  [271, /mov w\d, w0/g, 2n ** 32n - 16n],
])("a pointer of address space %i is widened by its own sign", async (space, pattern, constant) => {
  const narrow = `ptr addrspace(${space})`;
  const text = await textOf(`@p = global ptr addrspacecast (${narrow} inttoptr (i32 -16 to ${narrow}) to ptr)
    define ptr @f(${narrow} %p) { %q = addrspacecast ${narrow} %p to ptr\nret ptr %q }
    define i8 @g(${narrow} %p) { %x = load i8, ${narrow} %p\nret i8 %x }`);
  expect(text.match(pattern)).toHaveLength(2);
  expect(text).toMatch(new RegExp(`\\.quad\\s+${constant}\\n`));
});

test.each([0, 2])("inline assembly and wide atomics at -O%i", async (level) => {
  emulate(await linkWithOrdo(irOfFile("assembly.c"), { level }));
});

test.each([0, 2])("tail calls with arguments on the stack at -O%i", async (level) => {
  emulate(await linkWithOrdo(readFileSync(pathOf("tail-calls.ll"), "utf8"), { level }));
});

const COPIES = `#include <stdarg.h>
  struct __attribute__((packed)) loose { char tag; long value; };
  struct bytes { char all[40]; };
  long value(struct loose *p) { return p->value; }
  void copy(struct bytes *a, struct bytes *b) { *a = *b; }
  void add(int *restrict a, int *b, int n) { for (int i = 0; i < n; i++) a[i] += __builtin_popcount(b[i]); }
  void clear(int *a) { a[0] = a[1] = a[2] = a[3] = 0; }
  int second(int n, ...) { va_list list; va_start(list, n); return va_arg(list, int); }`;

test("-mgeneral-regs-only keeps to the general registers", async () => {
  const codeOf = (...flags) => textOf(irOf(COPIES, ARM, ...flags), { passes: undefined });
  const vectorRegister = /\b[vqdsb]\d+\b/;
  expect(await codeOf()).toMatch(vectorRegister);
  expect(await codeOf("-mgeneral-regs-only")).not.toMatch(vectorRegister);
});

test("-mstrict-align makes no access that is wider than its alignment", async () => {
  const codeOf = async (...flags) =>
    (await textOf(irOf(COPIES, ARM, ...flags), { passes: undefined })).split("\nsecond:")[0];
  const wideAccess = /\t(?:ld|st)(?:u?r|p) [xqd]\d+.*\[x[0-9]\b/;
  expect(await codeOf()).toMatch(wideAccess);
  expect(await codeOf("-mstrict-align")).not.toMatch(wideAccess);
});
