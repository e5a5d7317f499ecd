// Each row gives a function and the mnemonics that it must become, on x86-64 and then on i386. A row without a list
// for i386 is only for x86-64. `@` marks an instruction with a memory operand.
import { describe, expect, test } from "vitest";
import { generate, TARGETS } from "../native.ts";

const ROWS = [
  [
    "a sum of three terms",
    "i32 @f(i32 %a, i32 %b)",
    "%s = shl i32 %b, 2; %t = add i32 %a, %s; %r = add i32 %t, 7; ret i32 %r",
    "leal@",
  ],
  [
    "an indexed load",
    "i32 @f(ptr %p, i64 %i)",
    "%q = getelementptr [4 x i32], ptr %p, i64 3, i64 %i; %r = load i32, ptr %q; ret i32 %r",
    "movl@",
  ],
  [
    "an update in memory",
    "void @f(ptr %p)",
    "%v = load i32, ptr %p; %w = add i32 %v, 5; store i32 %w, ptr %p; ret void",
    "addl@",
    "movl@ addl@",
  ],
  [
    "no update of volatile memory",
    "void @f(ptr %p)",
    "%v = load volatile i32, ptr %p; %w = add i32 %v, 5; store volatile i32 %w, ptr %p; ret void",
    "movl@ addl movl@",
  ],
  [
    "an update whose flags are tested",
    "void @f(ptr %p)",
    "%v = load i32, ptr %p; %w = add i32 %v, -1; store i32 %w, ptr %p; %z = icmp eq i32 %w, 0; br i1 %z, label %y, label %n; y:; call void @llvm.trap(); unreachable; n:; ret void",
    "decl@ je ud2",
    "movl@ decl@ je ud2",
  ],
  [
    "a comparison as a number",
    "i32 @f(i32 %a, i32 %b)",
    "%c = icmp slt i32 %a, %b; %r = zext i1 %c to i32; ret i32 %r",
    "xorl cmpl setl",
  ],
  [
    "a comparison added in",
    "i32 @f(i32 %a, i32 %b, i32 %n)",
    "%c = icmp ult i32 %a, %b; %z = zext i1 %c to i32; %r = add i32 %n, %z; ret i32 %r",
    "movl cmpl adcl",
  ],
  [
    "a tested bit",
    "i1 @f(i32 %a, i32 %n)",
    "%m = shl i32 1, %n; %b = and i32 %a, %m; %r = icmp ne i32 %b, 0; ret i1 %r",
    "btl setb",
  ],
  [
    "a free zero extension",
    "i64 @f(i32 %a, i32 %b)",
    "%s = add i32 %a, %b; %r = zext i32 %s to i64; ret i64 %r",
    "leal@",
  ],
  ["a real zero extension", "i64 @f(i64 %a)", "%t = trunc i64 %a to i32; %r = zext i32 %t to i64; ret i64 %r", "movl"],
  ["a product by two leas", "i32 @f(i32 %a)", "%r = mul i32 %a, 45; ret i32 %r", "leal@ leal@", "movl@ leal@ leal@"],
  [
    "a rotation",
    "i32 @f(i32 %a)",
    "%r = call i32 @llvm.fshl.i32(i32 %a, i32 %a, i32 5); ret i32 %r",
    "movl roll",
    "movl@ roll",
  ],
  [
    "a double-word sum",
    "i64 @f(i64 %a, i64 %b)",
    "%r = add i64 %a, %b; ret i64 %r",
    "leaq@",
    "movl@ addl@ movl@ adcl@",
  ],
  [
    "a float minimum",
    "float @f(float %a, float %b)",
    "%c = fcmp olt float %a, %b; %r = select i1 %c, float %a, float %b; ret float %r",
    "minss",
  ],
  [
    "a conversion that waits for nothing",
    "double @f(i32 %a)",
    "%r = sitofp i32 %a to double; ret double %r",
    "xorps cvtsi2sdl",
  ],
  [
    "a whole part that stays in its register",
    "float @f(float %a)",
    "%i = fptosi float %a to i32; %r = sitofp i32 %i to float; ret float %r",
    "pshufd cvttps2dq cvtdq2ps",
  ],
  [
    "a product less a term",
    "double @f(double %a, double %b, double %c)",
    "%n = fneg double %c; %r = call double @llvm.fmuladd.f64(double %a, double %b, double %n); ret double %r",
    "mulsd subsd",
  ],
  [
    "a term less a product",
    "double @f(double %a, double %b, double %c)",
    "%n = fneg double %b; %r = call double @llvm.fmuladd.f64(double %n, double %c, double %a); ret double %r",
    "mulsd subsd",
  ],
  [
    "a comparison with zero that leaves its argument in place",
    "i1 @f(double %a)",
    "%r = fcmp ogt double %a, 0.0; ret i1 %r",
    "xorps ucomisd seta",
  ],
  ["a sibling call", "i32 @f()", "%r = tail call i32 @local(); ret i32 %r", "jmp", "jmp"],
  ["a sibling call whose float is dropped", "void @f()", "%r = tail call double @real(); ret void", "jmp"],
  ["a fastcc function", "fastcc i32 @f(i32 %a, i32 %b)", "%r = add i32 %a, %b; ret i32 %r", "leal@", "leal@"],
  [
    "pushed arguments",
    "void @f()",
    "call void @local(i32 1, i32 2); ret void",
    "pushq movl movl call addq",
    "subl addl pushl pushl call addl",
  ],
  [
    "an atomic increment",
    "void @f(ptr %p)",
    "%o = atomicrmw add ptr %p, i32 2 seq_cst; ret void",
    "lock addl@",
    "movl@ lock addl@",
  ],
  [
    "an interleaving",
    "<8 x i16> @f(<8 x i16> %a, <8 x i16> %b)",
    "%r = shufflevector <8 x i16> %a, <8 x i16> %b, <8 x i32> <i32 0, i32 8, i32 1, i32 9, i32 2, i32 10, i32 3, i32 11>; ret <8 x i16> %r",
    "punpcklwd",
    "punpcklwd",
  ],
  [
    "a product of words",
    "<4 x i32> @f(<4 x i16> %a)",
    "%w = sext <4 x i16> %a to <4 x i32>; %r = mul <4 x i32> %w, splat (i32 -77); ret <4 x i32> %r",
    "punpcklwd pmaddwd@",
  ],
  [
    "a saturating narrowing",
    "<8 x i16> @f(<8 x i32> %a)",
    "%l = call <8 x i32> @llvm.smax.v8i32(<8 x i32> %a, <8 x i32> splat (i32 -32768)); %h = call <8 x i32> @llvm.smin.v8i32(<8 x i32> %l, <8 x i32> splat (i32 32767)); %r = trunc <8 x i32> %h to <8 x i16>; ret <8 x i16> %r",
    "packssdw",
    "packssdw",
  ],
  [
    "a wide mask on memory",
    "i1 @f(ptr %p)",
    "%v = load i64, ptr %p; %m = and i64 %v, 4042322160; %r = icmp eq i64 %m, 0; ret i1 %r",
    "testl@ sete",
  ],
  [
    "a stored lane of 64 bits",
    "void @f(<2 x i64> %a, ptr inreg %p)",
    "%l = extractelement <2 x i64> %a, i32 1; store i64 %l, ptr %p; ret void",
    "movhps@",
    "movhps@",
  ],
  [
    "a stepped counter as the index",
    "i64 @f(ptr %s)",
    "e:; br label %l; l:; %i = phi i64 [0, %e], [%n, %l]; %n = add i64 %i, 1; %p = getelementptr i32, ptr %s, i64 %n; %v = load i32, ptr %p; %c = icmp sgt i32 %v, 32; br i1 %c, label %l, label %x; x:; ret i64 %n",
    "xorl incq cmpl@ jg",
  ],
  [
    "a shift of lanes",
    "<4 x i32> @f(<4 x i32> %a)",
    "%r = shufflevector <4 x i32> %a, <4 x i32> zeroinitializer, <4 x i32> <i32 1, i32 2, i32 3, i32 4>; ret <4 x i32> %r",
    "psrldq",
    "psrldq",
  ],
  [
    "a widening vector product",
    "<2 x i64> @f(<2 x i64> %a, <2 x i64> %b)",
    "%x = and <2 x i64> %a, splat (i64 4294967295); %y = lshr <2 x i64> %b, splat (i64 32); %r = mul <2 x i64> %x, %y; ret <2 x i64> %r",
    "psrlq pmuludq",
    "psrlq pmuludq",
  ],
  [
    "the highest bit",
    "i32 @f(i32 %a)",
    "%z = call i32 @llvm.ctlz.i32(i32 %a, i1 true); %r = sub i32 31, %z; ret i32 %r",
    "bsrl",
    "bsrl@",
  ],
  [
    "the highest bit of what may be zero, extended",
    "i64 @f(i32 %a)",
    "%z = call i32 @llvm.ctlz.i32(i32 %a, i1 true); %i = xor i32 %z, 31; %r = zext i32 %i to i64; ret i64 %r",
    "bsrl movl",
  ],
  [
    "a lane that comes extended",
    "i32 @f(<8 x i16> %a)",
    "%l = extractelement <8 x i16> %a, i32 3; %r = zext i16 %l to i32; ret i32 %r",
    "pextrw",
    "pextrw",
  ],
  [
    "one fetch for the fields of an external global",
    "void @f(i32 %a)",
    "store i32 %a, ptr getelementptr (i32, ptr @outer, i32 2); store i32 %a, ptr getelementptr (i32, ptr @outer, i32 5); ret void",
    "movq@ movl@ movl@",
  ],
  [
    "a field of an external global, named in assembly",
    "void @f()",
    'call void asm sideeffect "pushq $0", "i"(ptr getelementptr (i32, ptr @outer, i32 2)); ret void',
    "pushq",
  ],
  [
    "a field of a thread's external global",
    "i32 @f()",
    "%r = load i32, ptr getelementptr (i32, ptr @ofThread, i32 2); ret i32 %r",
    "movq@ movl@",
  ],
];

const DECLARATIONS = `
@outer = external global [8 x i32]
@ofThread = external thread_local(initialexec) global [8 x i32]
declare i32 @llvm.ctlz.i32(i32, i1)
declare dso_local i32 @local()
declare dso_local double @real()
declare void @llvm.trap()
declare i32 @llvm.fshl.i32(i32, i32, i32)
declare <8 x i32> @llvm.smin.v8i32(<8 x i32>, <8 x i32>)
declare <8 x i32> @llvm.smax.v8i32(<8 x i32>, <8 x i32>)`;

describe.each(TARGETS.map((target, column) => ({ ...target, column })))("$name", (target) => {
  test.each(ROWS.filter((row) => row[3 + target.column]))("%s", async (_, header, body, ...expected) => {
    const text = `${DECLARATIONS}\ndefine ${header} nounwind {\n${body.replaceAll("; ", "\n")}\n}`;
    const assembly = await generate(text, target, { emit: "assembly" });
    const found = [...assembly.matchAll(/^\t(?!ret)([a-z]\w*)(.*)$/gm)].map(
      ([, name, rest]) => name + (rest.includes("(") ? "@" : ""),
    );
    expect(found.join(" ")).toBe(expected[target.column]);
  });
});
