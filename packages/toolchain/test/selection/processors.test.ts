// What newer processors select, what they must not, and how options choose one.
import { optimize } from "@ordo/driver/node";
import { describe, expect, test } from "vitest";
import { generate, irOf, link, objectOf, run, runOn, scratch, TARGETS, toolchain } from "../native.ts";

const [X86_64, I386] = TARGETS;
const define = (header, body, attributes = "") =>
  `define ${header} nounwind ${attributes} {\n${body.replaceAll("; ", "\n")}\n}`;

async function mnemonics(text, options, target = X86_64) {
  const assembly = await generate(text, target, { emit: "assembly", ...options });
  return [...assembly.matchAll(/^\t(?!ret)([a-z]\w*)(.*)$/gm)]
    .map(([, name, rest]) => name + (rest.includes("(") ? "@" : ""))
    .join(" ");
}

const FLOATS = "float @f(float %a, float %b, float %c)";
const INTEGERS = "i32 @f(i32 %a, i32 %b)";
const [V8, V4] = ["<8 x i32>", "<4 x i32>"];
const CLEAR_LOWEST = define(INTEGERS, "%m = add i32 %a, -1; %r = and i32 %a, %m; ret i32 %r");

// biome-ignore format: a table reads best with a row on each line
test.each([
  ["+bmi", "andnl", INTEGERS, "%n = xor i32 %a, -1; %r = and i32 %b, %n; ret i32 %r"],
  ["+bmi", "leal@ andl", INTEGERS, "%m = add i32 %b, -1; %r = and i32 %m, %a; ret i32 %r"],
  ["+bmi2", "sarxl", INTEGERS, "%r = ashr i32 %a, %b; ret i32 %r"],
  ["+bmi2", "bzhil", INTEGERS, "%s = shl i32 1, %b; %m = add i32 %s, -1; %r = and i32 %a, %m; ret i32 %r"],
  ["+lzcnt", "lzcntl", INTEGERS, "%r = call i32 @llvm.ctlz.i32(i32 %a, i1 false); ret i32 %r"],
  ["+sse4.2", "popcntl", INTEGERS, "%r = call i32 @llvm.ctpop.i32(i32 %a); ret i32 %r"],
  ["+movbe", "movbel@", "i32 @f(ptr %p)", "%v = load i32, ptr %p; %r = call i32 @llvm.bswap.i32(i32 %v); ret i32 %r"],
  ["+movbe", "movl@ bswapl", "i32 @f(ptr %p)", "%v = load volatile i32, ptr %p; %r = call i32 @llvm.bswap.i32(i32 %v); ret i32 %r"],
  ["+sse4.1", "roundss", FLOATS, "%r = call float @llvm.floor.f32(float %a); ret float %r"],
  ["+sse4.1", "xorps roundss ucomiss seta", "i1 @f(float %a)", "%i = fptosi float %a to i32; %w = sitofp i32 %i to float; %r = fcmp olt float %a, %w; ret i1 %r"],
  ["+sse4.1", "pshufd cvttps2dq cvtdq2ps", FLOATS, "%i = fptosi float %a to i32; %r = sitofp i32 %i to float; ret float %r"],
  ["+avx", "vsubss", FLOATS, "%r = fsub float %b, %c; ret float %r"],
  ["+fma", "vfmadd231ss", FLOATS, "%r = call float @llvm.fmuladd.f32(float %b, float %c, float %a); ret float %r"],
  ["+fma", "vfnmadd231ss", FLOATS, "%p = fmul contract float %b, %c; %r = fsub contract float %a, %p; ret float %r"],
  ["+fma", "vmulss vaddss", FLOATS, "%p = fmul float %b, %c; %r = fadd contract float %a, %p; ret float %r"],
  ["+fma", "vmulss vaddss", FLOATS, "%p = fmul contract float %b, %c; %r = fadd float %a, %p; ret float %r"],
  ["+sse4.1", "movups@ pmulld", `${V4} @f(${V4} %a, ptr %p)`, `%v = load ${V4}, ptr %p, align 4; %r = mul ${V4} %a, %v; ret ${V4} %r`],
  ["+avx2", "vpmulld@", `${V8} @f(${V8} %a, ptr %p)`, `%v = load ${V8}, ptr %p, align 4; %r = mul ${V8} %a, %v; ret ${V8} %r`],
  ["+avx", "vextractf128 vpaddd vpaddd vinsertf128", `${V8} @f(${V8} %a)`, `%r = add ${V8} %a, %a; ret ${V8} %r`],
  ["+avx2", "vpmovzxbd@", `${V8} @f(ptr %p)`, `%v = load <8 x i8>, ptr %p; %r = zext <8 x i8> %v to ${V8}; ret ${V8} %r`],
  ["+avx512f", "vpsllvd", `${V8} @f(${V8} %a, ${V8} %b)`, `%r = shl ${V8} %a, %b; ret ${V8} %r`],
  ["+f16c", "vcvtph2ps", "<8 x float> @f(<8 x i16> %a)", "%h = bitcast <8 x i16> %a to <8 x half>; %r = fpext <8 x half> %h to <8 x float>; ret <8 x float> %r"],
])("with %s, a function is %s", async (features, expected, header, body) => {
  const found = await mnemonics(define(header, body), { features });
  expect(found.split(" ").sort()).toEqual(expected.split(" ").sort());
});

describe("the options", () => {
  const host = (flags) => ({
    readFile: () => flags && new TextEncoder().encode(`flags\t\t: ${flags}\n`),
    listFolder: () => [],
  });

  test.each([
    [{}, "", false],
    [{ cpu: "x86-64-v3" }, '"target-cpu"="x86-64"', true],
    [{ cpu: "znver4", features: "-bmi" }, "", false],
    [{ cpu: "nehalem" }, '"target-cpu"="haswell"', true],
    [{ cpu: "haswell" }, '"target-features"="-bmi"', false],
    [{ features: "bmi" }, '"target-features"="-bmi"', true],
    [{ cpu: "native", files: host("sse2 bmi1") }, "", true],
    [{ cpu: "native", files: host("sse2 bmi2") }, "", false],
    [{ cpu: "native", files: host(undefined) }, "", false],
  ])("%o, on a function with '%s'", async (options, attributes, usesBmi) => {
    const found = await mnemonics(CLEAR_LOWEST.replace("nounwind", `nounwind ${attributes}`), options);
    expect(found.includes("blsr")).toBe(usesBmi);
  });

  test("become attributes of the functions", async () => {
    const module = await optimize(CLEAR_LOWEST, {
      ...toolchain,
      triple: X86_64.triple,
      passes: "verify",
      cpu: "skylake",
      features: "+sha",
    });
    const { attributes } = module.getGlobal("f");
    expect(["target-cpu", "target-features"].map((name) => attributes.function.string(name))).toEqual([
      "skylake",
      "+sha",
    ]);
  });

  test.each([
    [{ cpu: "haswel" }, "no processor named haswel"],
    [{ features: "+avx2,+avx3" }, "no feature named +avx3"],
  ])("%o is refused", (options, message) => expect(mnemonics(CLEAR_LOWEST, options)).rejects.toThrow(message));
});

const FOUR = "<4 x float>";
const assembly = (constraint, value) =>
  define("void @f()", `call void asm sideeffect "# $0", "${constraint}"(i32 ${value}); ret void`);
const intrinsic = (call) => define(`${FOUR} @f(${FOUR} %a)`, `%r = call ${FOUR} @llvm.x86.${call}; ret ${FOUR} %r`);

// biome-ignore format: a table reads best with a row on each line
test.each([
  ["", intrinsic(`sse3.hadd.ps(${FOUR} %a, ${FOUR} %a)`), "haddps without +sse3 is not supported (in @f)"],
  ["", intrinsic(`sse.cmp.ps(${FOUR} %a, ${FOUR} %a, i8 13)`), "cmpps with the predicate 13 without +avx"],
  ["+sse4.1", intrinsic(`sse41.round.ps(${FOUR} %a, i32 265)`), "roundps with these operands"],
  ["+avx512vl", intrinsic(`avx512.rcp14.ps.128(${FOUR} %a, ${FOUR} %a, i8 -1)`), "llvm.x86.avx512.rcp14.ps.128 is not supported"],
  ["", assembly("I", 32), "the constraint 'I' for i32 32"],
  ["", assembly("N", 256), "the constraint 'N' for i32 256"],
  ["", define("ptr @f(i64 %n)", "%p = alloca i8, i64 %n, align 4294967296; ret ptr %p"), "with the immediate 4294967296"],
])("with '%s', what no instruction can do is refused: %#", (features, text, message) =>
  expect(mnemonics(text, { features })).rejects.toThrow(message));

test("a constant that its constraint does not take as an immediate goes in a register", async () => {
  expect([await mnemonics(assembly("Ir", 31)), await mnemonics(assembly("Ir", 32))]).toEqual(["", "movl"]);
});

test("with cx16, every atomic operation on 16 bytes needs no library", async () => {
  const source = `
    _Alignas(16) unsigned __int128 cell;
    int main(void) {
      unsigned __int128 big = (unsigned __int128)7 << 64 | -1ul, expected = 1;
      __atomic_store_n(&cell, big, __ATOMIC_RELEASE);
      if (__atomic_compare_exchange_n(&cell, &expected, 0, 0, 5, 5) || expected != big) return 1;
      if (__atomic_fetch_add(&cell, 1, 5) != big || __atomic_load_n(&cell, __ATOMIC_ACQUIRE) != big + 1) return 2;
      return __atomic_exchange_n(&cell, 0, 5) >> 64 != 8 || __atomic_load_n(&cell, __ATOMIC_RELAXED) != 0;
    }`;
  const module = irOf(source, X86_64, "-mcx16");
  expect(await mnemonics(module.replaceAll("+cx16", "-cx16"))).not.toContain("cmpxchg16b");
  expect(run(link(X86_64, await objectOf(module, X86_64)))).toBe("");
});

test.each([3, 8, 13])("a masked access of %i lanes touches only the active ones", async (length) => {
  const [vector, mask] = ["i32", "i1"].map((lane) => `<${length} x ${lane}>`);
  const body = `%bits = trunc i32 %n to i${length}; %m = bitcast i${length} %bits to ${mask}
    %v = call ${vector} @llvm.masked.load(ptr %from, ${mask} %m, ${vector} splat (i32 1000))
    store ${vector} %v, ptr %all, align 4; call void @llvm.masked.store(${vector} %v, ptr %some, ${mask} %m); ret void`;
  const text = define("void @f(ptr %from, ptr %all, ptr %some, i32 %n)", body);
  const main = `void f(int *, int *, int *, int);
    int main(void) {
      for (int n = 0; n < 1 << ${length}; n += 1 + n / 16) {
        int from[16], all[16] = {0}, some[16] = {0};
        for (int i = 0; i < 16; i++) from[i] = i + 1;
        f(from, all, some, n);
        for (int i = 0; i < 16; i++)
          if (all[i] != (n >> i & 1 ? i + 1 : i < ${length} ? 1000 : 0) || some[i] != (n >> i & 1) * (i + 1)) return 1;
      }
    }`;
  const options = { cpu: "x86-64-v3" };
  expect(await mnemonics(text, options)).toMatch(/^[^j]*vmaskmovps[^j]*$/);
  run("gcc", ["-c", "-xc", "-", "-o", scratch("main.o")], main);
  expect(runOn("Haswell", X86_64, link(X86_64, scratch("main.o"), await objectOf(text, X86_64, options)))).toBe("");
});

test.each([X86_64, I386])("on $name, a float rounds to a half", async (target) => {
  const text = define(
    "i32 @main()",
    [
      "%p = alloca i32; store volatile i32 5205, ptr %p; %sum = load volatile i32, ptr %p",
      // 5205 lies between the halves 5204 and 5208.
      "%f = sitofp i32 %sum to float; %h = fptrunc float %f to half; %g = fpext half %h to float",
      "%isWrong = fcmp une float %g, 5204.0; %r = zext i1 %isWrong to i32; ret i32 %r",
    ].join("; "),
  );
  const options = { cpu: "x86-64-v3" };
  expect(await mnemonics(text, options, target)).toMatch(/vcvtps2ph.*vcvtph2ps/);
  expect(runOn("Haswell", target, link(target, await objectOf(text, target, options)))).toBe("");
});
