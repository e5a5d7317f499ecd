// What hardening and freestanding flags ask of the code, read from the assembly or seen by running it.
import { describe, expect, test } from "vitest";
import { generate, irOf, link, objectOf, run, scratch, TARGETS } from "../native.ts";

const assemblyOf = (source, target, ...flags) => generate(irOf(source, target, ...flags), target, { emit: "assembly" });

/** The instructions of a function, without directives, suffixes or operands. */
function mnemonicsOf(assembly, name) {
  const body = assembly.split(`\n${name}:\n`)[1].split(".cfi_endproc")[0];
  return [...body.matchAll(/^\t(endbr|call|ret|jmp|\w+)/gm)].map(([, mnemonic]) => mnemonic).join(" ");
}

const withoutSse = (target) => ({ ...target, flags: target.flags.slice(0, 1) });

const BRANCHES = `
#define KEPT static __attribute__((noinline))
int setjmp(void *) __attribute__((returns_twice));
void effect(int);
KEPT void direct(void) { effect(0); }
KEPT void taken(void) { effect(1); }
void (*pointer)(void) = taken;
__attribute__((nocf_check)) void exempt(void (*f)(void) __attribute__((nocf_check))) { f(); direct(); f(); }
void twice(void *buffer) { setjmp(buffer); }
void computed(int i) { static void *const labels[] = {&&a, &&b}; goto *labels[i]; a: effect(1); b: effect(2); }
int table(int i) { switch (i) { case 0: effect(3); case 1: effect(5); case 2: effect(9); case 3: effect(2); case 4: effect(1); } return 1; }
static void release(int *p) { *(volatile int *)p = 0; }
void unwinds(void) { int held __attribute__((cleanup(release))) = 1; effect(2); }`;

const INTEGERS = `
struct big { long words[9]; };
void take(struct big);
void copy(struct big *to, const struct big *from) { *to = *from; }
void clear(struct big *to) { *to = (struct big){0}; }
void pass(struct big *from) { take(*from); }
long first(int n, ...) { __builtin_va_list list; __builtin_va_start(list, n); return __builtin_va_arg(list, long); }
long long atomic(_Atomic long long *p) { return *p; }
void add(int *restrict a, const int *restrict b) { for (int i = 0; i < 64; i++) a[i] += b[i]; }`;

const LAYERS = `
__attribute__((noinline)) static int rises(void *a, void *b, void *c) { __asm__("" : "+r"(a), "+r"(b), "+r"(c)); return a < b && b < c; }
int main(void) { char large[32]; long scalar; char small[4]; return !rises(&scalar, small, large); }`;

const BUFFER = "void fill(char *); void f(void) { char buffer[32]; fill(buffer); }";

describe.each(TARGETS)("$name", (target) => {
  test("-fcf-protection marks where indirect branches land, and nothing else", async () => {
    const assembly = await assemblyOf(BRANCHES, target, "-fcf-protection", "-fexceptions");
    const of = (name) => mnemonicsOf(assembly, name);
    expect(of("direct")).not.toContain("endbr");
    expect(of("taken")).toMatch(/^endbr/);
    expect(of("exempt")).toMatch(/^(?!endbr).*notrack call.*notrack jmp/);
    expect(of("twice")).toContain("call endbr");
    expect(of("table")).toContain("notrack jmp");
    expect(of("computed")).not.toContain("notrack");
    expect(["computed", "table", "unwinds"].map((name) => of(name).split("endbr").length - 1)).toEqual([3, 1, 2]);
    run(
      "gcc",
      [...target.flags, "-Wa,--fatal-warnings", "-c", "-xassembler", "-", "-o", scratch("branches.o")],
      assembly,
    );
  });

  test.each(["-mno-sse", "-mgeneral-regs-only", "-mno-implicit-float"])(
    "%s keeps integers out of SSE",
    async (flag) => {
      const ir = irOf(INTEGERS, withoutSse(target), flag);
      expect(await generate(ir, target, { emit: "assembly", passes: undefined })).not.toContain("xmm");
    },
  );

  test.each([
    ["-mno-sse", "void f(double *p) { *p += 1; }", "using a double without SSE2 (-mno-sse"],
    ["-mno-sse", "void f(double *p, double *q) { *p = -*q; }", undefined],
  ])("%s takes a float only where no unit is needed: %s", async (flag, source, message) => {
    const assembly = assemblyOf(source, withoutSse(target), flag);
    if (message === undefined) await expect(assembly).resolves.toContain("f:");
    else await expect(assembly).rejects.toThrow(message);
  });

  test("-fno-plt calls and jumps through the offset table", async () => {
    const source = `int puts(const char *); void *memset(void *, int, __SIZE_TYPE__);
__attribute__((noinline)) int say(const char *text) { return puts(text); }
int main(int argc, char **argv) { char text[64] = ""; __builtin_memset(text, 'x', argc); say(text); return puts(text) < 0; }`;
    const ir = irOf(source, target, "-fPIC", "-fno-plt", "-fstack-protector-all");
    expect(await generate(ir, target, { emit: "assembly" })).not.toMatch(/(puts|memset|chk_fail)@PLT/);
    expect(run(link(target, await objectOf(ir, target)))).toBe("x\nx\n");
  });

  test("assembly may destroy the frame pointer, but not take it as an operand", async () => {
    const source = `int main(int argc, char **argv) {
  volatile int kept[3] = {argc, 2, 3};
  _Alignas(ALIGN) int written;
  __asm__ volatile("movl $4, %0; xorl %%ebp, %%ebp" : "=m"(written) : : "ebp", "cc");
  return kept[0] + kept[1] + kept[2] + written - 10;
}`;
    for (const align of ["-DALIGN=4", "-DALIGN=64"])
      run(link(target, await objectOf(irOf(source, target, "-fno-omit-frame-pointer", align), target)));
    const takes = 'define void @f() "frame-pointer"="all" {\ncall void asm sideeffect "", "{ebp}"(i32 1)\nret void\n}';
    await expect(generate(takes, target, { emit: "assembly" })).rejects.toThrow("keeps as its frame pointer");
  });

  test("arrays lie above other locals under a stack protector", async () => {
    run(link(target, await objectOf(irOf(LAYERS, target, "-fstack-protector-strong"), target)));
  });

  test.each([
    [["-mstack-protector-guard-reg=gs", "-mstack-protector-guard-offset=-8"], /%gs:-8\b/],
    [["-mstack-protector-guard-reg=fs", "-mstack-protector-guard-symbol=secret"], /secret.*%fs:0?\(/s],
    [["-mstack-protector-guard=global"], /^(?!.*%[fg]s:).*__stack_chk_guard/s],
  ])("finds the canary as %s says", async (flags, pattern) => {
    expect(await assemblyOf(BUFFER, target, "-fstack-protector", ...flags)).toMatch(pattern);
  });

  test("-fstack-protector-strong leaves alone a function whose locals are only read and written", async () => {
    const source = "int f(int x) { struct { int a, b; } pair; pair.b = x; return pair.b; }";
    expect(await assemblyOf(source, target, "-O0", "-fstack-protector-strong")).not.toContain("__stack_chk_fail");
  });

  test.each([
    [["-fcf-protection", "-fpatchable-function-entry=2"], /^endbr nop nop \w+ .*ret$|^endbr nop nop .*ret$/],
    [["-mharden-sls=all"], /ret int3$/],
    [["-mfunction-return=thunk-extern"], /^(?!.*ret).*jmp$/],
    [["-fzero-call-used-regs=all-gpr"], /xorl xorl ret$/],
  ])("%s shapes the ends of a function", async (flags, pattern) => {
    expect(mnemonicsOf(await assemblyOf("int f(int x) { return x + 1; }", target, ...flags), "f")).toMatch(pattern);
  });

  test("a naked function is its assembly alone, and may not need a frame", async () => {
    const naked = (body) => `define void @f(i32 %x) naked sspreq "frame-pointer"="all" {\n${body}\nunreachable\n}`;
    const emit = (body) => generate(naked(body), target, { emit: "assembly", level: 0 });
    expect(await emit('call void asm sideeffect "ret", "~{ebx}"()')).not.toMatch(/push|mov/);
    await expect(emit("%p = alloca i32\nstore volatile i32 0, ptr %p")).rejects.toThrow("in a naked function");
  });
});

test("-mregparm passes a library call's integers in registers while they fit whole", async () => {
  const source = "long long f(long long *p) { return p[0] / p[1]; }";
  expect(await assemblyOf(source, TARGETS[1], "-mregparm=3", "-fno-pic")).toMatch(/, %edx.*call\s+__divdi3/s);
  const resumes = `define void @f(ptr %p) personality ptr @f {\nresume ptr %p\n}
!llvm.module.flags = !{!0}\n!0 = !{i32 1, !"NumRegisterParameters", i32 3}`;
  expect(await generate(resumes, TARGETS[1], { emit: "assembly" })).toMatch(/%eax\n\tcall\s+_Unwind_Resume/);
});

test.each([
  ["SSE", 16, ["-mstack-alignment=8"], /movups\s+[-\d]*\(%rsp\)/],
  ["AVX", 32, ["-mavx"], /vaddps\s+[-\d]*\(%rsp\)/],
])("a spill slot that is not aligned is an operand only with a VEX prefix: %s", async (_, size, flags, pattern) => {
  const source = `typedef float V __attribute__((vector_size(${size}))); V g(void); V f(V v) { return g() + v; }`;
  expect(await assemblyOf(source, TARGETS[0], ...flags)).toMatch(pattern);
});
