; The range of a counter decides comparisons and signs, and a second counter with its values goes.
; passes: indvars
; check-not: icmp slt i32 %i, 0
; check-not: %j = phi
; check: urem
; check: icmp eq i32 %i, 7
; run: @f(9)

target datalayout = "e-p:64:64-i64:64-n8:16:32:64"
@out = global i32 0

define void @f(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %j = phi i32 [ 0, %entry ], [ %j.next, %loop ]
  %negative = icmp slt i32 %i, 0
  %seventh = icmp eq i32 %i, 7
  %r = srem i32 %i, 3
  %a = select i1 %negative, i32 -1, i32 %r
  %b = select i1 %seventh, i32 %j, i32 %a
  store volatile i32 %b, ptr @out
  %j.next = add i32 %j, 1
  %next = add nsw i32 %i, 1
  %go = icmp slt i32 %next, %n
  br i1 %go, label %loop, label %exit
exit:
  ret void
}
