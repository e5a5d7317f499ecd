; A counter is widened if a flag or its exit test keeps it from wrapping, and not otherwise.
; passes: indvars
; check-not @flagged: phi i32
; check-not @flagged: {{loop:[^]*sext[^]*exit:}}
; check-not @proved: phi i32
; check @may_wrap: phi i32
; run: @flagged(-3, 4)
; run: @proved(5)
; run: @may_wrap(-3, 2)

target datalayout = "e-p:64:64-i64:64-n8:16:32:64"
@sum = global i64 0

define void @flagged(i32 %from, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %from, %entry ], [ %next, %loop ]
  %s = phi i64 [ 0, %entry ], [ %more, %loop ]
  %wide = sext i32 %i to i64
  %more = add i64 %s, %wide
  store i64 %more, ptr @sum
  %next = add nsw i32 %i, 1
  %go = icmp slt i32 %next, %n
  br i1 %go, label %loop, label %exit
exit:
  ret void
}

define void @proved(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %s = phi i64 [ 0, %entry ], [ %more, %loop ]
  %wide = zext i32 %i to i64
  %more = add i64 %s, %wide
  store i64 %more, ptr @sum
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %exit
exit:
  ret void
}

define void @may_wrap(i32 %from, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %from, %entry ], [ %next, %loop ]
  %s = phi i64 [ 0, %entry ], [ %more, %loop ]
  %wide = zext i32 %i to i64
  %more = add i64 %s, %wide
  store i64 %more, ptr @sum
  %next = add i32 %i, 1
  %go = icmp ne i32 %next, %n
  br i1 %go, label %loop, label %exit
exit:
  ret void
}
