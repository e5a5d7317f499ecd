// Each construct that docs/ir-support.md lists as refused gets an error that names it.
import { compile } from "@ordo/driver/node";
import { loadToolchain } from "@ordo/toolchain";
import { expect, test } from "vitest";

const toolchain = await loadToolchain();

/** A module whose `@f` has these lines. */
const inFunction = (lines, declarations = "") =>
  `${declarations}\ndefine void @f(ptr %p, i32 %n) {\n${lines}\nret void\n}`;
const callOf = (name) => inFunction(`call void @${name}()`, `declare void @${name}()`);
const inF = (construct) => `${construct} is not supported (in @f)`;
const G = "declare void @g(...)";

const AVX = '"target-features"="+sse2,+avx512f"';
const WIDE_IDENTITY = (prefix, attributes) =>
  `define ${prefix} <16 x float> @f(<16 x float> %v) ${attributes} {\nret <16 x float> %v\n}`;
const IN_AVX = inF("passing or returning a <16 x float> in AVX-512 registers");
const strictConversion = (rounding) =>
  inFunction(
    `%w = load i256, ptr %p
%v = call double @llvm.experimental.constrained.sitofp.f64.i256(i256 %w, metadata !"${rounding}", metadata !"fpexcept.strict")
store double %v, ptr %p`,
    "declare double @llvm.experimental.constrained.sitofp.f64.i256(i256, metadata, metadata)",
  );

const REFUSED = [
  ["a scalable vector", "declare void @g(<vscale x 4 x i32>)"],
  ...["ppc_fp128", "x86_mmx", "x86_amx"].map((type) => [`the type ${type}`, `declare void @g(${type})`]),
  ["the type target", 'declare void @g(target("spirv.Event"))'],
  ["a big-endian data layout", 'target datalayout = "E"'],
  [inF("the instruction cleanuppad"), inFunction("%pad = cleanuppad within none []")],
  [inF("alloca inalloca"), inFunction("%a = alloca inalloca i32")],
  [inF("an alloca in another address space"), inFunction("%a = alloca i32, addrspace(5)")],
  ["the constant expression mul outside a function", "@a = global i64 mul (i64 ptrtoint (ptr @a to i64), i64 3)"],
  ["a constant division by an address", inFunction("store i64 udiv (i64 1, i64 ptrtoint (ptr @f to i64)), ptr %p")],
  ["that no relocation can express", "@a = global i64 xor (i64 ptrtoint (ptr @a to i64), i64 3)"],
  ["appending linkage on an ordinary variable", "@a = appending global [1 x i32] [i32 1]"],

  [
    "more than 2 GiB of code and initialized data",
    "@a = global { i8, [3000000000 x i8] } { i8 1, [3000000000 x i8] zeroinitializer }",
  ],
  [
    inF("a musttail call with this signature under ccc"),
    `${G}\ndefine void @f(...) {\nmusttail call void (...) @g(i32 1, ...)\nret void\n}`,
  ],

  [inF("the calling convention ghccc"), "define ghccc void @f() {\nret void\n}"],
  [IN_AVX, WIDE_IDENTITY("", AVX)],
  [
    inF("passing or returning a <16 x half> in AVX registers"),
    'define void @f(<16 x half> %v) "target-cpu"="haswell" {\nret void\n}',
  ],
  [IN_AVX, WIDE_IDENTITY("", '"target-cpu"="x86-64-v4"')],
  [IN_AVX, `@table = global ptr @f\n${WIDE_IDENTITY("internal", AVX)}`],
  [IN_AVX, `define void @f(ptr %p) ${AVX} {\ncall void %p(<16 x float> zeroinitializer)\nret void\n}`],
  [IN_AVX, `declare <16 x float> @g()\ndefine void @f() ${AVX} {\ncall <16 x float> @g()\nret void\n}`],
  [inF("a constrained sitofp from i256 to double that need not round to nearest"), strictConversion("round.dynamic")],
  [inF('the operand bundle "deopt"'), inFunction('call void (...) @g() [ "deopt"(i32 1) ]', G)],
  [inF('the operand bundle "funclet"'), inFunction('call void (...) @g() [ "funclet"() ]', G)],
  [inF("address space 300"), inFunction("store i8 0, ptr addrspace(300) null")],
  [
    inF("a memset of unknown length in another address space"),
    inFunction(
      "call void @llvm.memset.p256.i32(ptr addrspace(256) null, i8 0, i32 %n, i1 false)",
      "declare void @llvm.memset.p256.i32(ptr addrspace(256), i8, i32, i1)",
    ),
  ],
  [
    inF("a wide atomic access in another address space"),
    inFunction("store atomic i128 0, ptr addrspace(256) null seq_cst, align 16"),
  ],
  [
    inF("a landingpad of type { float }"),
    `${G}\ndefine void @f() personality ptr @g {\ninvoke void (...) @g() to label %a unwind label %b\na:\nret void\nb:\n%e = landingpad { float } cleanup\nret void\n}`,
  ],
  ...["llvm.eh.sjlj.setup.dispatch", "llvm.x86.tilerelease"].map((name) => [
    inF(`the intrinsic ${name}`),
    callOf(name),
  ]),

  [inF("Intel syntax in inline assembly"), inFunction('call void asm sideeffect inteldialect "nop", ""()')],
  [inF("unwinding in inline assembly"), inFunction('call void asm sideeffect unwind "nop", ""()')],
  ["the instruction 'tilerelease'", inFunction('call void asm sideeffect "tilerelease", ""()')],
  ["the constraint 'k'", inFunction('call void asm sideeffect "", "k"(i32 %n)')],
  ["the directive .bundle_lock", 'module asm ".bundle_lock"'],

  [inF("an alloca of 4294967296 bytes"), inFunction("%a = alloca [4294967296 x i8]\nstore ptr %a, ptr %p")],
  [
    "a stack frame of",
    inFunction("%a = alloca [2000000000 x i8]\n%b = alloca [2000000000 x i8]\ncall void (...) @g(ptr %a, ptr %b)", G),
  ],
  [
    inF("an argument or a volatile access with over 262144 members"),
    inFunction("%v = load volatile [2000000 x i8], ptr %p"),
  ],
  [
    inF("multiplying integers of 65536 bits"),
    inFunction("%v = load i65536, ptr %p\n%w = mul i65536 %v, %v\nstore i65536 %w, ptr %p"),
  ],
];

const options = { ...toolchain, triple: "x86_64-unknown-linux-gnu", level: 0, emit: "object" };

test.each(REFUSED)("%s", async (message, text) => {
  await expect(compile({ name: "refused.ll", text }, options)).rejects.toThrow(message);
});

test.each([
  ["a wide vector without AVX-512", WIDE_IDENTITY("", '"target-cpu"="x86-64-v4" "target-features"="-avx512f"')],
  [
    "a wide vector that stays in the module",
    `${WIDE_IDENTITY("internal", AVX)}\ndefine void @g() ${AVX} {\ncall <16 x float> @f(<16 x float> zeroinitializer)\nret void\n}`,
  ],
  ["a wide conversion that rounds to nearest", strictConversion("round.tonearest")],
])("%s is taken", async (_, text) => {
  await expect(compile({ name: "taken.ll", text }, options)).resolves.toBeDefined();
});
