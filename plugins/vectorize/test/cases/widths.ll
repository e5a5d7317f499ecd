; The average of two bytes needs nine bits, so its lanes have sixteen.
; check: lshr <4 x i16>
; check-not: <4 x i32> %
; run: @average(@a, @b, 41)

@a = global [24 x i32] [i32 -29, i32 8, i32 45, i32 -19, i32 18, i32 55, i32 -9, i32 28, i32 -36, i32 1, i32 38, i32 -26, i32 11, i32 48, i32 -16, i32 21, i32 58, i32 -6, i32 31, i32 -33, i32 4, i32 41, i32 -23, i32 14]
@b = global [24 x i32] zeroinitializer

define void @average(ptr %p, ptr noalias %q, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %left = getelementptr inbounds i8, ptr %p, i64 %i
  %right = getelementptr inbounds i8, ptr %left, i64 1
  %x = load i8, ptr %left
  %y = load i8, ptr %right
  %wide.x = zext i8 %x to i32
  %wide.y = zext i8 %y to i32
  %sum = add nuw nsw i32 %wide.x, %wide.y
  %half = lshr i32 %sum, 1
  %byte = trunc i32 %half to i8
  %to = getelementptr inbounds i8, ptr %q, i64 %i
  store i8 %byte, ptr %to
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
