; The header's load comes to follow the store of the iteration before, which its scope says nothing about.
; passes: loop-rotate
; check-count @f: 2 load i32
; check-not @f: !noalias
; check-count @f: 1 !alias.scope

declare void @llvm.experimental.noalias.scope.decl(metadata)

define void @f(ptr %first) {
entry:
  br label %test
test:
  %p = phi ptr [ %first, %entry ], [ %q, %body ]
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  %v = load i32, ptr %p, !alias.scope !0
  %go = icmp ne i32 %v, 0
  br i1 %go, label %body, label %exit
body:
  %q = getelementptr i32, ptr %p, i32 %v
  store i32 0, ptr %q, !noalias !0
  br label %test
exit:
  ret void
}

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
