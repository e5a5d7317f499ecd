; The next iteration takes the stored value from a phi, unless another store may come between.
; passes: loop-load-elim
; check @carried: %forwarded = phi
; check-not @carried: load i32, ptr %before
; check-not @clobbered: %forwarded
; run: @carried(@a, @a, 4)

@a = global [4 x i32] [i32 1, i32 0, i32 0, i32 0]

define void @carried(ptr %p, ptr %q, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 1, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %p, i64 %i
  %before = getelementptr i32, ptr %at, i64 -1
  %v = load i32, ptr %before
  %w = mul i32 %v, 3
  store i32 %w, ptr %at
  %next = add nsw i64 %i, 1
  %go = icmp slt i64 %next, %n
  br i1 %go, label %loop, label %exit
exit:
  ret void
}

define void @clobbered(ptr %p, ptr %q, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 1, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %p, i64 %i
  %before = getelementptr i32, ptr %at, i64 -1
  %v = load i32, ptr %before
  %w = mul i32 %v, 3
  store i32 %w, ptr %at
  store i32 0, ptr %q
  %next = add nsw i64 %i, 1
  %go = icmp slt i64 %next, %n
  br i1 %go, label %loop, label %exit
exit:
  ret void
}
