; passes: indvars,loop-deletion

; The sum wraps, and so would `n * (n + 1)` before it is halved.
; check-not @counter: phi
; run: @counter(7, 1)
; run: @counter(7, 40)
; run: @counter(200, 301)
define i8 @counter(i8 %first, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = phi i8 [ %first, %entry ], [ %x.next, %loop ]
  %sum = phi i8 [ 5, %entry ], [ %more.sum, %loop ]
  %term = add i8 %x, 1
  %more.sum = add i8 %sum, %term
  %x.next = add i8 %x, 3
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i8 %more.sum
}

; check @squares: phi
; run: @squares(7, 9)
define i32 @squares(i32 %first, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = phi i32 [ %first, %entry ], [ %x.next, %loop ]
  %sum = phi i32 [ 5, %entry ], [ %more.sum, %loop ]
  %term = mul i32 %x, %x
  %more.sum = add i32 %sum, %term
  %x.next = add i32 %x, 3
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %more.sum
}

; check-not @nested: %i.next
; run: @nested(0)
; run: @nested(5)
define i32 @nested(i32 %n) {
entry:
  %any = icmp sgt i32 %n, 0
  br i1 %any, label %outer.loop, label %exit
outer.loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  %total = phi i32 [ 0, %entry ], [ %after, %latch ]
  br i1 %any, label %inner.loop, label %latch
inner.loop:
  %j = phi i32 [ 0, %outer.loop ], [ %j.next, %inner.loop ]
  %x = phi i32 [ %total, %outer.loop ], [ %x.next, %inner.loop ]
  %x.next = add i32 %x, 1
  %j.next = add nsw i32 %j, 1
  %j.more = icmp slt i32 %j.next, %n
  br i1 %j.more, label %inner.loop, label %latch
latch:
  %after = phi i32 [ %total, %outer.loop ], [ %x.next, %inner.loop ]
  %i.next = add nsw i32 %i, 1
  %i.more = icmp slt i32 %i.next, %n
  br i1 %i.more, label %outer.loop, label %exit
exit:
  %result = phi i32 [ 0, %entry ], [ %after, %latch ]
  ret i32 %result
}
