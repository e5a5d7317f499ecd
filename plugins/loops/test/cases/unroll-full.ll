; Loops of few iterations are unrolled and folded, whether counted or simulated. Long or forbidden ones stay.
; passes: loop-unroll
; check @counted: ret i32 17
; check-count @shifting: 5 store
; check-not @shifting: phi
; check-count @long: 1 store
; check-count @forbidden: 1 store
; check-count @unknown: 1 store
; run: @counted() = 17
; run: @shifting()

@table = constant [4 x i32] [i32 2, i32 3, i32 5, i32 7]
@out = global i32 0

define i32 @counted() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %s = phi i32 [ 0, %entry ], [ %more, %loop ]
  %at = getelementptr i32, ptr @table, i32 %i
  %v = load i32, ptr %at
  %more = add i32 %s, %v
  %next = add nsw i32 %i, 1
  %go = icmp slt i32 %next, 4
  br i1 %go, label %loop, label %exit
exit:
  ret i32 %more
}

define void @shifting() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 16, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr @out
  %next = lshr i32 %i, 1
  %go = icmp ne i32 %next, 0
  br i1 %go, label %loop, label %exit
exit:
  ret void
}

define void @long() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr @out
  %next = add nsw i32 %i, 1
  %go = icmp slt i32 %next, 1000
  br i1 %go, label %loop, label %exit
exit:
  ret void
}

define void @forbidden() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr @out
  %next = add nsw i32 %i, 1
  %go = icmp slt i32 %next, 2
  br i1 %go, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}

define void @unknown(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr @out
  %next = add nsw i32 %i, 1
  %go = icmp slt i32 %next, %n
  br i1 %go, label %loop, label %exit
exit:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
