; Loops that only count are computed and deleted, with the counter's wrapping taken into account.
; passes: indvars,loop-deletion
; check-not @full_circle: phi
; check-not @odd_stride: phi
; check-not @at_least_once: phi
; check-not @wide_span: phi
; check @steps_over: phi i8
; check @inclusive: phi i8
; run: @full_circle(0) = 256
; run: @odd_stride(0, 1) = 171
; run: @at_least_once(1000, 1) = 1
; run: @at_least_once(2, 9) = 7
; run: @wide_span(-2147483648, 1610612736) = 14
; run: @steps_over(0, 241) = 5
; run: @inclusive(0, 254) = 255

target datalayout = "e-p:64:64-i64:64-n8:16:32:64"

define i32 @full_circle(i8 %from) {
entry:
  br label %loop
loop:
  %i = phi i8 [ %from, %entry ], [ %next, %loop ]
  %s = phi i32 [ 0, %entry ], [ %more, %loop ]
  %more = add i32 %s, 1
  %next = add i8 %i, -1
  %go = icmp ne i8 %next, 0
  br i1 %go, label %loop, label %exit
exit:
  ret i32 %more
}

define i32 @odd_stride(i8 %from, i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ %from, %entry ], [ %next, %loop ]
  %s = phi i32 [ 0, %entry ], [ %more, %loop ]
  %more = add i32 %s, 1
  %next = add i8 %i, 3
  %go = icmp ne i8 %next, %n
  br i1 %go, label %loop, label %exit
exit:
  ret i32 %more
}

define i32 @at_least_once(i32 %from, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %from, %entry ], [ %next, %loop ]
  %s = phi i32 [ 0, %entry ], [ %more, %loop ]
  %more = add i32 %s, 1
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %exit
exit:
  ret i32 %more
}

define i32 @wide_span(i32 %from, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %from, %entry ], [ %next, %loop ]
  %s = phi i32 [ 0, %entry ], [ %more, %loop ]
  %more = add i32 %s, 1
  %next = add nsw i32 %i, 268435456
  %go = icmp slt i32 %next, %n
  br i1 %go, label %loop, label %exit
exit:
  ret i32 %more
}

define i32 @steps_over(i8 %from, i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ %from, %entry ], [ %next, %loop ]
  %s = phi i32 [ 0, %entry ], [ %more, %loop ]
  %more = add i32 %s, 1
  %next = add i8 %i, 100
  %go = icmp ult i8 %next, %n
  br i1 %go, label %loop, label %exit
exit:
  ret i32 %more
}

define i32 @inclusive(i8 %from, i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ %from, %entry ], [ %next, %loop ]
  %s = phi i32 [ 0, %entry ], [ %more, %loop ]
  %more = add i32 %s, 1
  %next = add i8 %i, 1
  %go = icmp ule i8 %next, %n
  br i1 %go, label %loop, label %exit
exit:
  ret i32 %more
}
