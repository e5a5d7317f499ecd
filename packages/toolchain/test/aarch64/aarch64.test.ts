// The AArch64 target, with its programs run under qemu-user. ORDO_OPERATIONS=all runs the whole catalogue.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test, vi } from "vitest";
import { generate, irOf, objectOf, run, scratch } from "../native.ts";
import { catalogue } from "../operations/catalogue.ts";
import { programFor, randomSource } from "../operations/program.ts";

vi.setConfig({ testTimeout: 600_000 });

const ARM = { triple: "aarch64-unknown-linux-gnu", flags: ["--target=aarch64-linux-gnu"] };
const ONE_IN = process.env.ORDO_OPERATIONS === "all" ? 1 : 48;
const pathOf = (name) => fileURLToPath(new URL(name, import.meta.url));
const emulate = (program) => run("qemu-aarch64", ["-L", "/usr/aarch64-linux-gnu", program]);
const irOfFile = (name, ...flags) =>
  run("clang-22", [...ARM.flags, "-O1", "-w", ...flags, "-S", "-emit-llvm", "-o", "-", pathOf(name)]);

function linkWithLld(...inputs) {
  run("clang++-22", [...ARM.flags, "-fuse-ld=lld", ...inputs, "-o", scratch("program")]);
  return scratch("program");
}

async function linkWithOrdo(text, options) {
  await generate(text, ARM, { output: scratch("program"), libraries: ["m"], ...options });
  return scratch("program");
}

const textOf = async (ir) => {
  await generate(ir, ARM, { emit: "assembly", output: scratch("ordo.s") });
  return readFileSync(scratch("ordo.s"), "utf8");
};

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
  ["-mgeneral-regs-only", /-fp-armv8|-neon/],
  ["-mstrict-align", /strict-align/],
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
