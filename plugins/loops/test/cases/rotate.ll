; passes: loop-rotate
; run: @sum(0) = 0
; run: @sum(5) = 10
; run: @swap(3) = 21
; run: @swap(0) = 12
; check-count @sum: 2 icmp slt
; check @sum: icmp slt i32 0, %n
; check @sum: label %exit, !llvm.loop
; check-count @known_entered: 1 icmp
; check-count @unique: 1 call i1 @once

define i32 @sum(i32 %n) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %s = phi i32 [ 0, %entry ], [ %more, %body ]
  %go = icmp slt i32 %i, %n
  br i1 %go, label %body, label %exit
body:
  %more = add i32 %s, %i
  %next = add nsw i32 %i, 1
  br label %test, !llvm.loop !0
exit:
  ret i32 %s
}

define i32 @swap(i32 %n) {
entry:
  br label %test
test:
  %a = phi i32 [ 1, %entry ], [ %b, %body ]
  %b = phi i32 [ 2, %entry ], [ %a, %body ]
  %i = phi i32 [ %n, %entry ], [ %next, %body ]
  %done = icmp eq i32 %i, 0
  br i1 %done, label %exit, label %body
body:
  %next = add i32 %i, -1
  br label %test
exit:
  %tens = mul i32 %a, 10
  %both = add i32 %tens, %b
  ret i32 %both
}

define void @known_entered(ptr %p) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %go = icmp slt i32 %i, 100
  br i1 %go, label %body, label %exit
body:
  store volatile i32 %i, ptr %p
  %next = add i32 %i, 1
  br label %test
exit:
  ret void
}

declare i1 @once() noduplicate

define void @unique(ptr %p) {
entry:
  br label %test
test:
  %go = call i1 @once()
  br i1 %go, label %body, label %exit
body:
  store i32 0, ptr %p
  br label %test
exit:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
