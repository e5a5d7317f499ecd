// The verifier agrees with LLVM's: each input here is judged by both.
import { spawnSync } from "node:child_process";
import { parseModule, printModule } from "@ordo/llvm-ir";
import { expect, test } from "vitest";

const body = (lines, head = "") =>
  `define void @f(ptr %p, i32 %n, float %x, i1 %c) ${head} {\n${lines.replaceAll("; ", "\n")}\nret void\n}`;
const tail = (caller, call, end = "ret void") => `define ${caller} {\n${call}\n${end}\n}`;
const unwinding = (pad) => body(`invoke void %p() to label %a unwind label %b; b:; ${pad}; a:`, "personality ptr @f");

/** What the message must say, and the input. */
const INVALID = [
  [
    "llvm.ctpop.i32 cannot have the type",
    `declare i64 @llvm.ctpop.i32(i32)\n${body("call i64 @llvm.ctpop.i32(i32 1)")}`,
  ],
  ["expected I (I, I), where I is an integer", body("call i32 @llvm.smax.i32(i32 1)")],
  ["cannot have the type", body("call i32 @llvm.fabs(i32 %n)")],
  ["cannot have the type", body("call {i32, i8} @llvm.uadd.with.overflow.i32(i32 %n, i32 %n)")],
  ["cannot have the type", body("call <2 x i32> @llvm.lround.v2i32.f32(float %x)")],
  ["literal number as argument 2", body("call i32 @llvm.ctlz.i32(i32 %n, i1 %c)")],
  ["literal number as argument 4", body("call void @llvm.memset.p0.i32(ptr %p, i8 0, i32 %n, i1 %c)")],
  ["even number of bytes", body("call i8 @llvm.bswap.i8(i8 1)")],
  ["two bits", body("call i1 @llvm.scmp.i1.i32(i32 %n, i32 0)")],
  ["ten bits", body("call i1 @llvm.is.fpclass.f32(float %x, i32 1024)")],
  ["locality", body("call void @llvm.prefetch.p0(ptr %p, i32 0, i32 4, i32 1)")],
  ["at lane 1", body("call <2 x i8> @llvm.vector.extract(<4 x i8> zeroinitializer, i64 1)")],
  ["variadic", body("call void @llvm.va_start.p0(ptr %p)")],
  ["collector", body("%s = alloca ptr; call void @llvm.gcroot(ptr %s, ptr null)")],
  [
    "rounding mode",
    body('call float @llvm.experimental.constrained.sqrt.f32(float %x, metadata !"up", metadata !"fpexcept.strict")'),
  ],
  ["not invoked", unwinding("landingpad i8 cleanup; unreachable").replace("%p()", "@llvm.trap()")],
  ["has no address", "declare void @llvm.trap()\n@g = global ptr @llvm.trap"],
  ["has no address", `declare void @llvm.trap()\n${body("store ptr @llvm.trap, ptr %p")}`],

  ["prototype", tail("void @f(ptr %p)", "musttail call void %p(ptr %p, i32 1)")],
  ["prototype", tail("void @f(ptr %p)", "musttail call void %p(i64 1)")],
  ["prototype", tail("void @f(ptr %p, ...)", "musttail call void %p(ptr %p)")],
  ["calling convention", tail("void @f(ptr %p)", "musttail call fastcc void %p(ptr %p)")],
  ["byval", tail("void @f(ptr %p)", "musttail call void %p(ptr byval(i32) %p)")],
  ["must be returned", tail("i32 @f(ptr %p)", "%r = musttail call i32 %p(ptr %p)", "ret i32 0")],
  ["no inreg", tail("tailcc void @f(ptr %p)", "musttail call tailcc void %p(i32 inreg 1)")],

  ["do not fit", body('call i32 asm "", "r"(i32 %n)')],
  ["in that order", body('call void asm "", "~{memory},r"(i32 %n)')],
  ["elementtype", body('call void asm "", "*m"(ptr %p)')],

  ["parameter cannot have the attribute noinline", "declare void @g(i32 noinline)"],
  ["function cannot have the attribute nonnull", "declare void @g() nonnull"],
  ["result cannot have the attribute byval", "declare byval(i8) ptr @g()"],
  ["type ptr cannot have the attribute zeroext", "declare void @g(ptr zeroext)"],
  ["type i32 cannot have the attribute nonnull", body("call void %p(i32 nonnull %n)")],
  ["type i32 cannot have the attribute noalias", body("call void (...) %p(i32 noalias %n)")],
  ["noundef", "declare noundef void @g()"],
  ["range", "declare void @g(i32 range(i8 0, 5))"],
  ["range", "declare void @g(i8 range(i8 5, 5))"],
  ["nofpclass", "declare void @g(i32 nofpclass(nan))"],
  ["has a size", "%o = type opaque\ndeclare void @g(ptr byval(%o))"],
  ["signext and zeroext", "declare void @g(i8 signext zeroext)"],
  ["readonly and writeonly", "declare void @g(ptr readonly writeonly)"],
  ["byval and sret", "declare void @g(ptr byval(i8) sret(i8))"],
  ["alwaysinline and noinline", "declare void @g() noinline alwaysinline"],
  ["needs noinline", "declare void @g() optnone"],
  ["optnone and optsize", "declare void @g() noinline optnone optsize"],
  ["only one parameter can be nest", "declare void @g(ptr nest, ptr nest)"],
  ["first or second", "declare void @g(i8, i8, ptr sret(i8))"],
  ["must return void", "declare i8 @g(ptr sret(i8))"],
  ["returned parameter", "declare i8 @g(ptr returned)"],
  ["allocsize", "declare ptr @g(ptr) allocsize(0)"],
  ["allocsize", "declare ptr @g(i32) allocsize(0, 1)"],
  ["memory", "declare void @g() memory(some)"],
  ["power of two", "declare void @g() alignstack(3)"],
  ["frame-pointer", 'declare void @g() "frame-pointer"="yes"'],
  ["true or false", 'declare void @g() "no-jump-tables"="1"'],
  ["a number", 'declare void @g() "patchable-function-entry"="many"'],
  ["immarg", "declare void @g(i32 immarg)"],
  ["builtin", "declare void @g() builtin"],
  ["jumptable", "declare void @g() jumptable"],
  ["noinlnie", "declare void @g() #0\nattributes #0 = { noinlnie }"],
  ["naked", body("store i32 0, ptr %p", "naked")],

  ["token", "declare token @g()"],
  ["variadic", "declare fastcc void @g(...)"],
  ["personality", "declare void @g() personality ptr @g"],
  ["entry block", `@a = global ptr blockaddress(@f, %e)\n${body("e:")}`],
  ["cannot be hidden", "@g = internal hidden global i8 0"],
  ["comdat", "$c = comdat any\n@g = external global i8, comdat($c)"],
  ["$c is", "@g = global i8 0, comdat($c)"],
  ["common", "@g = common global i8 1"],
  ["common", "@g = common constant i8 0"],
  ["must be an array", "@g = appending global i8 0"],
  ["{ i32, ptr, ptr }", "@llvm.global_ctors = appending global [1 x ptr] [ptr null]"],
  ["appending array", "@g = global i8 0\n@llvm.used = global [1 x ptr] [ptr @g]"],
  ["only declared", "@g = external global i8\n@a = alias i8, ptr @g"],
  ["may replace", "@g = global i8 0\n@w = weak alias i8, ptr @g\n@a = alias i8, ptr @w"],
  ["resolver", "@g = global i8 0\n@a = ifunc void (), ptr @g"],
  ["associated", "@g = global i8 0, !associated !{ptr @g}"],
  ["module flag", '!llvm.module.flags = !{!0}\n!0 = !{!"a", i32 1}'],
  ["two flags", '!llvm.module.flags = !{!0, !1}\n!0 = !{i32 1, !"a", i32 1}\n!1 = !{i32 1, !"a", i32 2}'],

  ["take or return", `${body("call void %p(metadata !0)")}\n!0 = !{}`],
  ["cannot be sret", body("call void (...) %p(ptr sret(i8) %p)")],
  ["only an intrinsic can have", body("call void %p(ptr elementtype(i8) %p)")],
  ["speculatable", body("call void %p() speculatable")],
  ["no attribute", body('call void @llvm.assume(i1 true) ["odd"(i32 %n)]')],
  ["an alignment", body('call void @llvm.assume(i1 true) ["align"(ptr %p)]')],
  ["thread-local", `@g = global i8 0\n${body("call ptr @llvm.threadlocal.address.p0(ptr @g)")}`],
  ["allockind", 'declare ptr @g() allockind("free,alloc")'],
  ["captures", "declare void @g(ptr captures(some))"],
  ["nofpclass", "declare void @g(float nofpclass(big))"],
  ["takes no value", "declare void @g() nounwind(3)"],
  ["last parameter", "declare void @g(ptr inalloca(i8), i8)"],
  ["stand for a global", "@a = alias i8, ptr null"],
  ["dllexport", "@g = private dllexport global i8 0"],
  ["needs a number", '!llvm.module.flags = !{!0}\n!0 = !{i32 7, !"a", !"b"}'],
  ["!tbaa", body("load i32, ptr %p, !tbaa !{}")],
  ["!noalias", body("load i32, ptr %p, !noalias !{i32 1}")],
  ["addrspacecast", body("addrspacecast ptr %p to ptr")],
  ["cmpxchg cannot access", body("cmpxchg ptr %p, float %x, float %x seq_cst seq_cst")],
  ["cannot fail", body("cmpxchg ptr %p, i32 %n, i32 0 seq_cst release")],
  ["atomicrmw add", body("atomicrmw add ptr %p, <2 x i32> zeroinitializer seq_cst")],
  ["token", body("select i1 %c, token none, token none")],
  ["both", unwinding("landingpad i8 cleanup; resume i32 0")],
  ["clause", unwinding("landingpad i8 catch i32 1; unreachable")],
  ["!range", body("load i32, ptr %p, !range !{i8 0, i8 2}")],
  ["!range", body("load i32, ptr %p, !range !{i32 1}")],
  ["!range", `${body("load i32, ptr %p, !range !0")}\n!0 = !{i32 1, i32 1}`],
  ["!range", body("load i32, ptr %p, !range !{i32 0, i32 5, i32 3, i32 8}")],
  ["!range", body("load i32, ptr %p, !range !{i32 0, i32 5, i32 5, i32 8}")],
  ["!range", body("load i32, ptr %p, !range !{i32 6, i32 8, i32 0, i32 2}")],
  ["!range", body("load i32, ptr %p, !range !{i32 0, i32 2, i32 8, i32 0}")],
  ["!tbaa", body('load i32, ptr %p, !tbaa !{!{!"a"}, null, i64 0}')],
  ["!nonnull", body("load ptr, ptr %p, !nonnull !{i32 1}")],
  ["state its alignment", body("load atomic i32, ptr %p seq_cst")],
  ["state its alignment", body("store atomic i32 0, ptr %p release")],
  ["cannot access", body("load atomic <3 x i8>, ptr %p seq_cst, align 4")],
  ["fast-math", body("select fast i1 %c, i32 %n, i32 0")],
  ["fast-math", body("br label %a; a:; phi nnan i32 [0, %0]")],
  ["fast-math", body("call fast {float, double} %p()")],
  ["one pointer", body("alloca swifterror i32")],
  ["malformed", body('call void asm "", "{ax"(i32 0)')],
  ["no output of its own", body('call i32 asm "", "=r,0,0"(i32 0, i32 0)')],
  ["no output of its own", body('call i32 asm "", "=r,1"(i32 0)')],
  ["variadic", body('call void (...) asm "", "r"(i32 0)')],
  ["expected <4 x i32> (<8 x i16>, <8 x i16>)", body("call i32 @llvm.x86.sse2.pmadd.wd(i32 1, i32 2)")],
  ["literal number", body("call <4 x float> @llvm.x86.sse41.round.ps(<4 x float> poison, i32 %n)")],
  ["entry block", body("landingpad i8 cleanup", "personality ptr @f")],
  ["range", "declare void @g(i8 range(i8 0, 300))"],
  ["memory", "declare void @g() memory(heap: read)"],
  ["non-leaf", 'declare void @g() "sign-return-address"="yes"'],
  ["dllimport", "@g = dllimport global i8 0"],
  ["available_externally", "@h = available_externally global i8 0\n@g = alias i8, ptr @h"],
  ["code model", '@g = global i8 0, code_model "huge"'],
  ["twice", "$c = comdat any\n$c = comdat any"],
  ["needs a node", '!llvm.module.flags = !{!0}\n!0 = !{i32 5, !"a", i32 1}'],
  ["data layout", 'target datalayout = "i32:64:32"'],
  ["!nonnull", body("load i32, ptr %p, !nonnull !{}")],
  ["!align", body("load ptr, ptr %p, !align !{i64 3}")],
  ["!prof", `${body("br i1 %c, label %a, label %a, !prof !0; a:")}\n!0 = !{!"branch_weights", i32 1}`],
];

const VALID = [
  body('call i32 asm "", "=%&r|m,%0|0,{ax}^Yz,~{st(1)}"(i32 %n, i32 %n)'),
  body("load i8, ptr %p, !range !{i8 -9, i8 -2, i8 0, i8 2, i8 100, i8 -100}; call fast {float, float} %p()"),
  tail("tailcc void @f(ptr %p)", "musttail call tailcc void %p(i32 1, i32 2)"),
  "declare void @g(ptr inreg sret(i8), <2 x ptr> align 4, <2 x i8> range(i8 -1, 5), [2 x float] nofpclass(nan))",
  "declare void @g() ssp sspstrong readnone readonly uwtable(sync)",
  'declare ptr @g(ptr captures(address, ret: address, provenance), float nofpclass(nan ninf)) allockind("alloc,zeroed")',
  "%o = type opaque\n@g = external global %o",
  "@g = global i8 0, comdat\n$g = comdat any",
  body('call {i32, i32} asm "", "=r,=*m,=r,r,~{memory}"(ptr elementtype(i32) %p, i32 %n)'),
  `${body("load i32, ptr %p, !range !0")}\n!0 = !{i32 1, i32 5}`,
];

const llvmTakes = (input) => spawnSync("llvm-as-22", ["-o", "/dev/null"], { input }).status === 0;

test.each(INVALID)("%s: %s", (message, text) => {
  expect(llvmTakes(text)).toBe(false);
  expect(() => parseModule(text)).toThrow(message);
});

test.each(VALID)("%s is valid", (text) => {
  expect(llvmTakes(text)).toBe(true);
  expect(llvmTakes(printModule(parseModule(text)))).toBe(true);
});

test("an intrinsic gets the suffixes of its types, whatever it was given", () => {
  const calls = "call i32 @llvm.umin(i32 %n, i32 1); call i64 @llvm.umin(i64 1, i64 2); call i8 @llvm.ctpop.i64(i8 1)";
  const { functions } = parseModule(`declare i8 @llvm.ctpop.i64(i8)\n${body(calls)}`);
  expect(functions.map(({ name }) => name).sort()).toEqual(["f", "llvm.ctpop.i8", "llvm.umin.i32", "llvm.umin.i64"]);
});
