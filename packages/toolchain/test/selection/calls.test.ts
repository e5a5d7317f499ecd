// What a function does around its calls.
import { describe, expect, test } from "vitest";
import { generate, irOf, TARGETS } from "../native.ts";

const [X86_64, I386] = TARGETS;
const assemblyOf = (source, target, ...flags) =>
  generate(irOf(source, target, "-O2", "-fno-pic", ...flags), target, { emit: "assembly", relocationModel: "static" });

describe.each(TARGETS)("on $name", (target) => {
  test("the end of a recursion saves no register", async () => {
    const source = `struct tree { struct tree *left, *right; }; void free(void *);
      void drop(struct tree *t) { if (!t) return; drop(t->left); drop(t->right); free(t); }`;
    expect((await assemblyOf(source, target)).match(/\t(push|j)/)[1]).toBe("j");
  });

  test("a sum of calls is added up between them", async () => {
    const terms = Array.from({ length: 12 }, (_, i) => `f(${i}) * ${2 * i + 3}`);
    const assembly = await assemblyOf(`int f(int); int sum(void) { return ${terms.join(" ^ ")}; }`, target);
    // The sum, one term, and a word that aligns the stack.
    expect(assembly.match(/\tpush\w\t%/g).length).toBeLessThanOrEqual(3);
  });
});

test("an append that has room saves no register, however many ways the rest has", async () => {
  const source = `struct list { int *end, *limit, *start; }; int *grow(int), *first(void); void fail(void);
      void append(struct list *l) {
        if (l->end != l->limit) { l->end++; return; }
        int size = l->end - l->start;
        if (size > 1000) fail(); else if (size == 0) l->start = first(); else l->start = grow(size);
        l->end = l->start + size + 1;
      }`;
  expect((await assemblyOf(source, X86_64)).match(/\t(push|j)/)[1]).toBe("j");
});

test("a float that is left on the x87 stack is popped, though it is dropped", async () => {
  expect(await assemblyOf("double real(void); void f(void) { real(); }", I386)).toContain("fstp");
});

test("many cases share an end of two instructions", async () => {
  const cases = Array.from({ length: 8 }, (_, i) => `c${i}: call void @f${i}() store i32 7, ptr %p br label %end`);
  const text = `${cases.map((_, i) => `declare void @f${i}()`).join("\n")}
    declare void @last(i32)
    define void @f(i32 %x, ptr %p) {
    entry: switch i32 %x, label %end [${cases.map((_, i) => `i32 ${i}, label %c${i}`).join(" ")}]
    ${cases.join("\n")}
    end: %r = phi i32 [0, %entry], ${cases.map((_, i) => `[14, %c${i}]`)}
      call void @last(i32 %r)
      ret void
    }`;
  expect((await generate(text, X86_64, { emit: "assembly" })).match(/\$7, \(/g)).toHaveLength(1);
});
