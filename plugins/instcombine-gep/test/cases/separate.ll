; A constant leaves an index only if the arithmetic cannot wrap, and only if that frees an instruction.
; passes: separate-const-offset-from-gep

@a = global [24 x i32] [i32 -29, i32 8, i32 45, i32 -19, i32 18, i32 55, i32 -9, i32 28, i32 -36, i32 1, i32 38, i32 -26, i32 11, i32 48, i32 -16, i32 21, i32 58, i32 -6, i32 31, i32 -33, i32 4, i32 41, i32 -23, i32 14]
@b = global [24 x i32] zeroinitializer

; check @signed: i64 8
; check-not @signed: inbounds
; run: @signed(@a, -1)
define i32 @signed(ptr %p, i8 %i) {
  %after = add nsw i8 %i, 2
  %wide = sext i8 %after to i64
  %at = getelementptr inbounds i32, ptr %p, i64 %wide
  %x = load i32, ptr %at
  ret i32 %x
}

; check @unsigned: i64 8
; run: @unsigned(@a, 4)
define i32 @unsigned(ptr %p, i8 %i) {
  %after = add nuw i8 %i, 2
  %wide = zext i8 %after to i64
  %at = getelementptr inbounds i32, ptr %p, i64 %wide
  %x = load i32, ptr %at
  ret i32 %x
}

; check @wraps: add nsw i8 %i, 2
; run: @wraps(@a, -1)
define i32 @wraps(ptr %p, i8 %i) {
  %after = add nsw i8 %i, 2
  %wide = zext i8 %after to i64
  %at = getelementptr inbounds i32, ptr %p, i64 %wide
  %x = load i32, ptr %at
  ret i32 %x
}

; check @used_elsewhere: i64 %wide
define i32 @used_elsewhere(ptr %p, i8 %i) {
  %after = add nsw i8 %i, 2
  %wide = sext i8 %after to i64
  %at = getelementptr inbounds i32, ptr %p, i64 %wide
  %x = load i32, ptr %at
  store i8 %after, ptr @b
  ret i32 %x
}

; Two neighbours share one indexed address, whose row is found before the loop.
; check @neighbours: {{getelementptr i8, ptr %p, .*\n  br label %loop}}
; check-count @neighbours: 1 sext i32 %small
; check-not @neighbours: add nsw i32
; run: @neighbours(@a, 8, 5)
define void @neighbours(ptr %p, i32 %row, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr inbounds i32, ptr %p, i64 %i
  %x = load i32, ptr %from
  %small = srem i32 %x, 4
  %index = add nsw i32 %row, %small
  %before = add nsw i32 %index, -1
  %after = add nsw i32 %index, 1
  %left = getelementptr inbounds i32, ptr %p, i32 %before
  %right = getelementptr inbounds i32, ptr %p, i32 %after
  %y = load i32, ptr %left
  store i32 %y, ptr %right
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
