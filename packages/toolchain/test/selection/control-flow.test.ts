import { describe, expect, test } from "vitest";
import { generate, irOf, link, objectOf, run, TARGETS } from "../native.ts";

const unoptimized = (source, target) => irOf(source, target, "-O2", "-Xclang", "-disable-llvm-passes");
const assemblyOf = (source, target) =>
  generate(unoptimized(source, target), target, { emit: "assembly", passes: undefined });

const HANDLERS = Array.from({ length: 30 }, (_, i) => i);

describe.each(TARGETS)("a choice on $name", (target) => {
  test.each([
    [
      "between the children in a heap",
      `void sink(int *a, int at, int n, int key) {
        for (int child; (child = 2 * at + 1) < n; at = child) {
          child = a[child] < a[child + 1] ? child + 1 : child;
          a[at] = key;
        }
      }`,
    ],
    [
      "of an interpreter's next instruction",
      `long run(const unsigned *pc, const unsigned *start, long *r) {
        static void *const handlers[] = {&&jump, &&done, ${HANDLERS.map((i) => `&&add${i}`)}};
        unsigned word;
        goto *handlers[(word = *pc++) & 31];
        jump: if (r[word >> 8 & 15]) pc = start + (word >> 24); goto *handlers[(word = *pc++) & 31];
        ${HANDLERS.map((i) => `add${i}: r[word >> 8 & 15] += ${i} ^ word >> 16; goto *handlers[(word = *pc++) & 31];`).join("\n")}
        done: return r[0];
      }`,
    ],
    ["that is expected", "int f(int a, int b, int c) { return __builtin_expect(a > 3, 1) ? b : c; }"],
  ])("%s is a branch", async (_, source) => {
    expect(await assemblyOf(source, target)).not.toContain("cmov");
  });

  test.each([
    [
      "in a binary search",
      `int find(int *a, int low, int high, int key) {
        while (low < high) { int middle = (low + high) >> 1, less = a[middle] < key; low = less ? middle + 1 : low; high = less ? high : middle; }
        return low;
      }`,
    ],
    ["of plain integers", "int f(int a, int b, int c) { return a > 3 ? b : c; }"],
  ])("%s stays a conditional move", async (_, source) => {
    expect(await assemblyOf(source, target)).toContain("cmov");
  });

  test("of a constant to add to a float needs no branch", async () => {
    expect(await assemblyOf("int f(float v) { return v < 0 ? v - 0.5f : v + 0.5f; }", target)).not.toMatch(/\tj/);
  });

  test("of a tree's child is part of its address", async () => {
    const source = `struct node { long key; struct node *left, *right; };
      struct node *child(struct node *n, long key) { return n->key < key ? n->right : n->left; }`;
    expect(await assemblyOf(source, target)).not.toMatch(/\t(j|lea|cmov)/);
  });

  test("between doubles by many tests of a byte is not vectorized into spills", async () => {
    const terms = [1, 2, 4, 8, 16, 32].flatMap((bit) =>
      [0, 1, 2].map((at) => `(k[i + ${at}] & ${bit} ? x[i] : -x[i])`),
    );
    const source = `void f(const char *k, const double *x, double *restrict y, long n) {
      for (long i = 0; i < n; i++) y[i] = ${terms.join(" + ")};
    }`;
    expect(await assemblyOf(source, target)).not.toMatch(/movaps\s+%xmm\d+, .*\(%[er]sp\)|psra/);
  });

  test("between floats shares its branch, and computes only the side that it needs", async () => {
    const text = `define double @f(i32 %k, double %a, double %b) {
        %c = icmp ult i32 %k, 4
        %quotient = fdiv double %a, %b
        %x = select i1 %c, double %quotient, double %b
        %y = select i1 %c, double %b, double %a
        %z = select i1 %c, double %x, double %y
        %sum = fadd double %x, %z
        ret double %sum
      }
      define i32 @main() {
        %first = call double @f(i32 0, double 6.0, double 2.0)
        %second = call double @f(i32 4, double 6.0, double 2.0)
        %product = fmul double %first, %second
        %wrong = fcmp une double %product, 48.0
        %status = zext i1 %wrong to i32
        ret i32 %status
      }`;
    const assembly = await generate(text, target, { emit: "assembly" });
    expect(assembly.indexOf("divsd")).toBeGreaterThan(assembly.search(/\tj(?:b|ae)\b/));
    expect(run(link(target, await objectOf(text, target)))).toBe("");
  });
});

test("each handler of an interpreter has its own dispatch, and finds the state in registers", async () => {
  const [target] = TARGETS;
  const slow = Array.from({ length: 60 }, (_, i) => i);
  const source = `long call(long, long, long);
    long run(unsigned char *pc, long *cells) {
      static void *handlers[] = {&&twice, &&fetch, &&done, ${slow.map((i) => `&&slow${i}`)}};
      long value = 0;
      goto *handlers[*pc++];
      twice: value = value * 3 + 12345; goto *handlers[*pc++];
      fetch: value += cells[*pc++]; goto *handlers[*pc++];
      ${slow
        .map(
          (i) => `slow${i}: if (value & 1L << ${i}) {
            long a = cells[1], b = cells[2], c = cells[3], d = cells[4], e = cells[5], f = cells[6];
            for (int k = 0; k < a; k++) cells[k] = call(a + b, c + d, e + f + ${i});
          } goto *handlers[*pc++];`,
        )
        .join("\n")}
      done: return value;
    }`;
  const assembly = await assemblyOf(source, target);
  expect(assembly.match(/jmpq\s+\*/g).length).toBeGreaterThan(slow.length);
  const blocks = assembly.split(/^\.L\w+:$/m);
  const handler = blocks.find((block) => block.includes("12345"));
  expect(handler).toMatch(/jmpq\s+\*/);
  expect(handler).not.toContain("(%rsp)");
});

test("handlers that end alike keep their own dispatches", async () => {
  const source = `void run(const unsigned *pc, long *r) {
      static void *const handlers[] = {&&done, ${HANDLERS.map((i) => `&&set${i}`)}};
      unsigned word;
      goto *handlers[(word = *pc++) & 31];
      ${HANDLERS.map((i) => `set${i}: r[word >> 8 & 15] = r[word >> 28] ${"+^|&"[i % 4]} ${i + 2}; goto *handlers[(word = *pc++) & 31];`).join("\n")}
      done:;
    }`;
  expect((await assemblyOf(source, TARGETS[0])).match(/jmpq\t\*/g).length).toBeGreaterThanOrEqual(HANDLERS.length);
});
