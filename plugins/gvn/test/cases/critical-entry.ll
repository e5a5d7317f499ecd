; A loop is entered along a critical edge, and loads a pointer and then through it. Had the first load been put on that
; edge, it would not dominate the address that the second computes there.
; check-count @chase: 2 = load
define i32 @chase(ptr %p, i1 %c, i32 %n) {
entry:
  br i1 %c, label %loop, label %done
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %object = load ptr, ptr %p
  %field = getelementptr i8, ptr %object, i64 4
  %step = load i32, ptr %field
  %next = add i32 %i, %step
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  %r = phi i32 [ 0, %entry ], [ %next, %loop ]
  ret i32 %r
}
