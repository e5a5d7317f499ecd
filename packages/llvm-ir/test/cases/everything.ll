; One of each construct that reading and printing must keep.
source_filename = "every thing.c"
target triple = "x86_64-unknown-linux-gnu"
module asm "nop"

%pair = type { i32, %inner }
%inner = type <{ i8, [2 x ptr] }>
%0 = type { half, fp128 }
%hidden = type opaque
$group = comdat any
$own = comdat nodeduplicate

@own = weak_odr hidden thread_local(initialexec) unnamed_addr global %pair zeroinitializer, section "a b", comdat, align 8, !note !0 #2
@0 = private constant %0 { half 0xH3C00, fp128 0xL00000000000000014000000000000000 }
@"gr\C3\B6\FF" = external externally_initialized global %hidden
@floats = global { float, double, x86_fp80, bfloat } { float 0x7FF4000020000000, double -0.0, x86_fp80 0xK4000C000000000000001, bfloat 0xR3F80 }
@wide = global i200 -123456789012345678901234567890, no_sanitize_address
@text = constant [4 x i8] c"\22\\\0A\00", code_model "small"
@labels = constant [2 x i64] [i64 sub (i64 ptrtoint (ptr blockaddress(@all, %far) to i64), i64 ptrtoint (ptr @text to i64)), i64 undef]
@table = global ptr getelementptr inbounds inrange(-1, 3) ([4 x i8], ptr @text, i64 0, i64 1)
@nickname = protected alias i8, getelementptr (i8, ptr @text, i64 2)
@chosen = ifunc void (), ptr @resolve

declare !note !0 extern_weak cc 10 noundef signext i8 @other(ptr byval(%pair) align 8, i32 range(i32 0, 9), ...) #0
declare i32 @personality(...)

define internal ptr @resolve() prefix i32 7 {
  ret ptr dso_local_equivalent @personality
}

define linkonce_odr <2 x i1> @all(ptr %p, <2 x float> %v, i32 %0) #1 comdat($group) align 32 personality ptr @personality !dbg !4 {
  %slot = alloca i16, i32 %0, align 4
    #dbg_declare(ptr %slot, !6, !DIExpression(DW_OP_plus_uconst, 2), !7)
    #dbg_value(!DIArgList(i32 %0, i32 %late), !6, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !7)
  %late = load atomic volatile i32, ptr %p syncscope("singlethread") acquire, align 4, !dbg !7, !range !1
  %x = cmpxchg weak ptr %p, i32 %late, i32 1 acq_rel monotonic, align 4
  %old = atomicrmw volatile umax ptr %p, i32 2 seq_cst, align 4
  fence release
  %flag = extractvalue { i32, i1 } %x, 1
  %sum = fadd nnan nsz <2 x float> %v, splat (float 1.5)
  %mixed = shufflevector <2 x float> %sum, <2 x float> poison, <2 x i32> <i32 1, i32 poison>
  %q = getelementptr nusw nuw %pair, ptr %p, i64 1, i32 1
  %narrow = trunc nuw nsw i32 %old to i8
  %same = icmp samesign ult i8 %narrow, 3
  %arg = va_arg ptr %q, double
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 8) ]
  %asm = tail call i32 asm sideeffect inteldialect "nop\0A", "=r,~{memory}"() #0
  switch i8 %narrow, label %call [ i8 -1, label %far
                                   i8 2, label %far ]
call:
  %r = invoke cc 10 i8 (ptr, i32, ...) @other(ptr byval(%pair) align 8 %q, i32 1, double %arg) to label %jump unwind label %pad, !dbg !7
jump:
  indirectbr ptr %p, [label %far]
pad:
  %e = landingpad { ptr, i32 } cleanup catch ptr null filter [1 x ptr] [ptr @text]
  resume { ptr, i32 } %e
far:
  %m = phi fast <2 x float> [ %sum, %1 ], [ %sum, %1 ], [ %mixed, %jump ]
  %c = fcmp uno <2 x float> %m, zeroinitializer
  ret <2 x i1> %c
}

attributes #0 = { nounwind memory(read, argmem: readwrite) }
attributes #1 = { alignstack=32 uwtable(sync) "key"="a \22value\22" "bare" }
attributes #2 = { "bss-section"="x" }

!llvm.module.flags = !{!2}
!llvm.dbg.cu = !{!3}
!templates = !{!8}
!0 = distinct !{!0, !"text\00", null, ptr @text, !{i1 true}}
!1 = !{i32 0, i32 5}
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DICompileUnit(language: DW_LANG_C11, file: !5, emissionKind: FullDebug)
!4 = distinct !DISubprogram(name: "all", file: !5, line: 1, type: !DISubroutineType(types: !{}), flags: DIFlagPrototyped | DIFlagArtificial, spFlags: DISPFlagDefinition, unit: !3)
!5 = !DIFile(filename: "every thing.c", directory: "")
!6 = !DILocalVariable(name: "slot", scope: !4)
!7 = !DILocation(line: 2, column: 3, scope: !4)
!8 = !DITemplateValueParameter(tag: DW_TAG_GNU_template_template_param, name: "Map", value: !"std::\22map")
