; Arrays that may overlap are compared at run time, and arrays that cannot are not.

@a = global [24 x i32] [i32 -29, i32 8, i32 45, i32 -19, i32 18, i32 55, i32 -9, i32 28, i32 -36, i32 1, i32 38, i32 -26, i32 11, i32 48, i32 -16, i32 21, i32 58, i32 -6, i32 31, i32 -33, i32 4, i32 41, i32 -23, i32 14]
@b = global [24 x i32] zeroinitializer
@second = alias i32, getelementptr (i32, ptr @a, i32 1)

; check @unknown: vector.check
; check @unknown: store <4 x i32>
; run: @unknown(@a, @b, 11)
; run: @unknown(@a, @a, 8)
; run: @unknown(@a, @second, 11)
; run: @unknown(@second, @a, 3)
define void @unknown(ptr %p, ptr %q, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr inbounds i32, ptr %p, i64 %i
  %x = load i32, ptr %from
  %y = add i32 %x, 1
  %to = getelementptr inbounds i32, ptr %q, i64 %i
  store i32 %y, ptr %to
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; check-not @apart: vector.check
; check @apart: store <4 x i32>
define void @apart(ptr %p, ptr noalias %q, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr inbounds i32, ptr %p, i64 %i
  %x = load i32, ptr %from
  %to = getelementptr inbounds i32, ptr %q, i64 %i
  store i32 %x, ptr %to
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; check-not @promised: vector.check
; check @promised: store <4 x i32>
define void @promised(ptr %p, ptr %q, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr inbounds i32, ptr %p, i64 %i
  %x = load i32, ptr %from, !llvm.access.group !2
  %to = getelementptr inbounds i32, ptr %q, i64 %i
  store i32 %x, ptr %to, !llvm.access.group !2
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}

; The factor is read once, unless the loop writes it.
; check @invariant: vector.check
; run: @invariant(@a, @b, 9)
; run: @invariant(@second, @a, 9)
define void @invariant(ptr %p, ptr %q, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = load i32, ptr %p
  %y = add i32 %x, 1
  %to = getelementptr inbounds i32, ptr %q, i64 %i
  store i32 %y, ptr %to
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.parallel_accesses", !2}
!2 = distinct !{}
