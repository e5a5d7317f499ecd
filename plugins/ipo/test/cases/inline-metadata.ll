; check-count: 2 distinct !DILocation(line: 9
; check-count: 2 DILocation(line: 2, scope: {{!\d+}}, inlinedAt:
; check: {{!alias.scope (!\d+)[^@]*@llvm.experimental.noalias.scope.decl\(metadata (?!\1\))}}
define internal void @callee(ptr %p) !dbg !4 {
  call void @llvm.experimental.noalias.scope.decl(metadata !10)
  store i32 1, ptr %p, !alias.scope !10, !dbg !6
  ret void
}
define void @caller(ptr %p) !dbg !5 {
  call void @callee(ptr %p), !dbg !7
  call void @callee(ptr %p), !dbg !7
  ret void
}
declare void @llvm.experimental.noalias.scope.decl(metadata)
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1)
!1 = !DIFile(filename: "a.c", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!4 = distinct !DISubprogram(name: "callee", file: !1, spFlags: DISPFlagDefinition, unit: !0)
!5 = distinct !DISubprogram(name: "caller", file: !1, spFlags: DISPFlagDefinition, unit: !0)
!6 = !DILocation(line: 2, scope: !4)
!7 = !DILocation(line: 9, scope: !5)
!8 = distinct !{!8}
!9 = distinct !{!9, !8}
!10 = !{!9}
