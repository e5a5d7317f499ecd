// Each way in which the WebAssembly target shortens code: where it applies, where it must not, and what the code gives.
import { compile, instantiate } from "@ordo/driver";
import { loadToolchain } from "@ordo/toolchain";
import { expect, test } from "vitest";

const options = { plugins: (await loadToolchain()).plugins, triple: "wasm32", passes: "verify", verifyEach: true };

/** The instructions of `@f` on one line, and the exports. */
async function build(text) {
  const assembly = await compile(text, { ...options, emit: "assembly" });
  const code = assembly.slice(assembly.indexOf("\nf:")).split("end_function")[0].replace(/\s+/g, " ");
  return { code, ...(await instantiate(text, options)).exports };
}

const TABLE = "@table = global [4 x i32] [i32 10, i32 11, i32 12, i32 13]";

test("the parts of a copy are offsets from its address", async () => {
  const { code, f, table, memory } = await build(`${TABLE}
    define void @f(ptr %to, ptr %from) {
      call void @llvm.memcpy.p0.p0.i32(ptr %to, ptr %from, i32 16, i1 false)
      ret void
    }`);
  expect(code).not.toContain("i32.add");
  f(64, table.value);
  expect([...new Int32Array(memory.buffer, 64, 4)]).toEqual([10, 11, 12, 13]);
});

test("a sum that may wrap is no offset", async () => {
  const { f, memory } = await build(`define i32 @f(ptr %p) {
      %wrapped = getelementptr i8, ptr %p, i32 72
      %field = getelementptr inbounds i8, ptr %wrapped, i32 4
      %value = load i32, ptr %field
      ret i32 %value
    }`);
  new Int32Array(memory.buffer)[17] = 5;
  expect(f(-8)).toBe(5);
});

test.each([
  ["@table", 2, /i32\.load table/],
  ["getelementptr (i32, ptr @table, i32 3)", -1, /i32\.add i32\.load 0/],
])("a variable is an offset only if the index from %s cannot be negative", async (base, index, pattern) => {
  const { code, f } = await build(`${TABLE}
    define i32 @f(i32 %index) {
      %place = getelementptr i32, ptr ${base}, i32 %index
      %value = load i32, ptr %place
      ret i32 %value
    }`);
  expect(code).toMatch(pattern);
  expect(f(index)).toBe(12);
});

test.each([
  [8, 3, 1],
  [3, 3, 0],
  [2, 5, 2],
  [28, 27, 1],
])("a field at bit %i, shifted left by %i, takes %i shifts", async (start, scale, shifts) => {
  const { code, f } = await build(`define i32 @f(i32 %word) {
      %low = lshr i32 %word, ${start}
      %field = and i32 %low, 109
      %index = shl i32 %field, ${scale}
      ret i32 %index
    }`);
  expect(code.match(/i32\.sh/g)?.length ?? 0).toBe(shifts);
  for (const word of [-1, 0x5a3c96e1]) expect(f(word)).toBe(((word >>> start) & 109) << scale);
});

const choice = (first, second) => `define i32 @f(i32 %x, ptr %p) {
    %isSmall = icmp slt i32 %x, 5
    br i1 %isSmall, label %small, label %large
  small:
    store volatile i32 1, ptr %p
    %a = mul i32 %x, ${first}
    br label %join
  large:
    store volatile i32 2, ptr %p
    %b = mul i32 %x, ${second}
    br label %join
  join:
    %result = phi i32 [%a, %small], [%b, %large]
    ret i32 %result
  }`;

test("two arms are an if and an else, which share an end only if it is equal", async () => {
  const [equal, different] = [await build(choice(77, 77)), await build(choice(77, 79))];
  expect(different.code).toMatch(/ if .* else .* end_if /);
  expect(different.code).not.toMatch(/block|br/);
  expect([equal, different].map(({ code }) => code.match(/i32\.mul/g).length)).toEqual([1, 2]);
  expect([equal, different].flatMap(({ f }) => [f(1, 0), f(10, 0)])).toEqual([77, 770, 77, 790]);
});

test("a local is left as the zero that it starts as, but not within a loop", async () => {
  const { code, f } = await build(`define i32 @f(i32 %n) {
    entry:
      br label %outer
    outer:
      %i = phi i32 [0, %entry], [%i.next, %latch]
      br label %inner
    inner:
      %j = phi i32 [0, %outer], [%j.next, %inner]
      %j.next = add i32 %j, 1
      %again = icmp ult i32 %j.next, %n
      br i1 %again, label %inner, label %latch
    latch:
      %i.next = add i32 %i, %j.next
      %more = icmp ult i32 %i.next, 10
      br i1 %more, label %outer, label %done
    done:
      ret i32 %i.next
    }`);
  expect(code.match(/i32\.const 0/g)).toHaveLength(1);
  expect(f(5)).toBe(10);
});

test("a division by a constant is left to the engine, unless it takes two words", async () => {
  const division = (type) =>
    build(`define i64 @f(i64 %x) {
      %wide = ${type === "i64" ? "bitcast" : "sext"} i64 %x to ${type}
      %quotient = sdiv ${type} %wide, -7
      %narrow = ${type === "i64" ? "bitcast" : "trunc"} ${type} %quotient to i64
      ret i64 %narrow
    }`);
  const [single, double] = [await division("i64"), await division("i128")];
  expect([single, double].map(({ code }) => code.includes("div_s"))).toEqual([true, false]);
  expect([single.f(-50n), double.f(-50n)]).toEqual([7n, 7n]);
});

test.each([
  ["i32", "generic", [2 ** 31 - 1, -(2 ** 31), 0], true],
  ["i32", "mvp", [2 ** 31 - 1, -(2 ** 31), 0], false],
  ["i8", "generic", [127, -128, 0], false],
])(
  "a saturating conversion to %s on %s is one instruction only if that is all of it",
  async (type, cpu, ends, isOne) => {
    const { code, f } = await build(`define signext ${type} @f(double %x) "target-cpu"="${cpu}" {
      %result = call ${type} @llvm.fptosi.sat.${type}.f64(double %x)
      ret ${type} %result
    }`);
    expect(code.includes("select")).toBe(!isOne);
    expect([1e30, -1e30, Number.NaN].map((x) => f(x))).toEqual(ends);
  },
);

test.each([
  ["olt <4 x float> %b, %a", "pmin"],
  ["ogt <4 x float> %b, %a", "pmax"],
  ["ole <4 x float> %b, %a", "bitselect"],
  ["ult <4 x float> %b, %a", "bitselect"],
])("a choice by %s is %s", async (comparison, instruction) => {
  const { code } = await build(`define <4 x float> @f(<4 x float> %a, <4 x float> %b) "target-features"="+simd128" {
      %takesB = fcmp ${comparison}
      %result = select <4 x i1> %takesB, <4 x float> %b, <4 x float> %a
      ret <4 x float> %result
    }`);
  expect(code.match(/pmin|pmax|bitselect/g)).toEqual([instruction]);
});
