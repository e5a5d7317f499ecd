// What depends on how a program is linked or hardened: relocation and thread-local models, and guards on the stack.
import { spawnSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { generate, irOf, link, objectOf, run, scratch, TARGETS } from "../native.ts";

const SYMBOLS = `
#include <stdio.h>
#define MODEL(name) __attribute__((tls_model(name)))
_Thread_local int general[3] = {1, 2, 3};
static _Thread_local volatile int local MODEL("local-dynamic") = 10;
_Thread_local int initial[2] MODEL("initial-exec") = {100, 200};
extern int absent __attribute__((weak));
int table[4] = {1000, 2000, 3000, 4000};
void *volatile kept;
__attribute__((noinline)) static double branch(int n) {
  switch (n) {
    case 0: return puts("zero");
    case 1: return general[n] * 0.5;
    case 2: return local++;
    case 3: kept = table; return table[n];
    case 4: return initial[1];
    default: return &absent ? -1 : 7;
  }
}
void report(int count) {
  for (int i = 1; i < count; i++) fprintf(stdout, "%g ", branch(i));
  printf("%d %d", local, kept == table);
}`;

const MAIN = "void report(int); int main(void) { report(6); }";
const REPORT = "1 10 4000 200 7 11 1";

const OVERFLOW = `
__attribute__((noinline)) static void fill(volatile char *bytes, int count) { while (count--) bytes[count] = 1; }
int main(int argc, char **argv) { char buffer[32]; fill(buffer, argc == 1 ? 32 : 64); return buffer[3] - 1; }`;

// The thread's stack has one guard page, and directly below that lies memory that can be written.
const DEEP_FRAME = `
#include <pthread.h>
#include <sys/mman.h>
enum { AREA = 1 << 20 };
static volatile int size;
__attribute__((noinline)) static void touch(volatile char *bytes) { bytes[0] = 1; }
static void *fixed(void *unused) { char bytes[AREA / 4]; touch(bytes); return 0; }
static void *dynamic(void *unused) { char bytes[size]; touch(bytes); return 0; }
int main(int argc, char **argv) {
  char *area = mmap(0, AREA, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  int stack = argv[2][0] == 's' ? AREA / 8 : AREA / 2;
  pthread_attr_t attributes;
  pthread_t thread;
  size = AREA / 4;
  mprotect(area + AREA - stack - 4096, 4096, PROT_NONE);
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, area + AREA - stack, stack);
  return pthread_create(&thread, &attributes, argv[1][0] == 'f' ? fixed : dynamic, 0) || pthread_join(thread, 0);
}`;

function outcome(program, ...args) {
  const { status, signal } = spawnSync(program, args);
  return signal ?? status;
}

const LARGE_DATA = `
static char first[1500000000], second[1500000000];
extern char third[];
const char *const names[10000] = {[9999] = "x"};
int small = 1;
int main(int argc, char **argv) {
  long last = 1499999998 + argc;
  ((volatile char *)first)[last] = 1, ((volatile char *)second)[last] = 2, third[last] = 3, second[1499999990] = 4;
  return first[last] + second[last] + third[last] + second[last - 9] + small + *names[9998 + argc] - 'x' != 11;
}
char third[1500000000];`;

test.each([
  ["pic", "-fPIE", "-pie"],
  ["static", "-fno-pic", "-no-pie"],
])("the medium code model reaches data past 4 GB from %s code", async (relocationModel, compiled, linked) => {
  const [target] = TARGETS;
  run(
    link(
      target,
      linked,
      await objectOf(irOf(LARGE_DATA, target, compiled, "-mcmodel=medium"), target, { relocationModel }),
    ),
  );
});

test("Ordo's linker puts large data last", async () => {
  const [target] = TARGETS;
  await generate(irOf(LARGE_DATA, target, "-mcmodel=medium"), target, { output: scratch("medium") });
  run(scratch("medium"));
});

test("the kernel's code model links at the top of memory", async () => {
  const [target] = TARGETS;
  const source = "int table[4], *kept; int *_start(long i) { kept = table; table[i] = 1; return table + 1; }";
  const ir = irOf(source, target, "-fno-pic", "-mcmodel=kernel");
  const object = await objectOf(ir, target, { relocationModel: "static" });
  run("ld", ["-Ttext=0xffffffff81000000", object, "-o", scratch("kernel")]);
});

describe.each(TARGETS)("$name", (target) => {
  const main = () => {
    run("gcc", [...target.flags, "-c", "-xc", "-", "-o", scratch("main.o")], MAIN);
    return scratch("main.o");
  };

  test.each([
    ["static", "-fno-pic", "-no-pie"],
    ["pic", "-fPIE", "-pie"],
    ["pic", "-fPIC", "-pie"],
  ])("reaches every kind of symbol in %s code from %s", async (relocationModel, compiled, linked) => {
    const object = await objectOf(irOf(SYMBOLS, target, compiled), target, { relocationModel });
    expect(run(link(target, linked, main(), object))).toBe(REPORT);
  });

  test("reaches every kind of symbol in a shared library", async () => {
    const object = await objectOf(irOf(SYMBOLS, target, "-fPIC"), target);
    run("gcc", [...target.flags, "-shared", "-Wl,-z,text", object, "-o", scratch("symbols.so")]);
    expect(run(link(target, main(), scratch("symbols.so")))).toBe(REPORT);
  });

  test.each(["-fstack-protector", "-fstack-protector-strong"])("%s catches an overrun", async (flag) => {
    const program = link(target, await objectOf(irOf(OVERFLOW, target, flag), target));
    expect([outcome(program), outcome(program, "overrun")]).toEqual([0, "SIGABRT"]);
  });

  test("a probed frame does not step over the guard page", async () => {
    const program = link(target, await objectOf(irOf(DEEP_FRAME, target, "-fstack-clash-protection"), target));
    for (const frame of ["fixed", "dynamic"]) {
      expect([outcome(program, frame, "large"), outcome(program, frame, "small")]).toEqual([0, "SIGSEGV"]);
    }
  });

  test.each([
    ["define ghccc void @f() { ret void }", "the calling convention ghccc is not supported (in @f)"],
    [
      'define void @f() { call void asm "nop", "k"(i32 1)\n ret void }',
      "the constraint 'k' for i32 in inline assembly",
    ],
  ])("names what it does not support: %s", async (text, message) => {
    await expect(generate(text, target, { emit: "assembly" })).rejects.toThrow(message);
  });
});
