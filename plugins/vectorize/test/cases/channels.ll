; The channels of a record stay together in one vector.
; check: mul <12 x i32>
; check-not: extractelement
; run: @scale(@a, 7)

@a = global [24 x i32] [i32 -29, i32 8, i32 45, i32 -19, i32 18, i32 55, i32 -9, i32 28, i32 -36, i32 1, i32 38, i32 -26, i32 11, i32 48, i32 -16, i32 21, i32 58, i32 -6, i32 31, i32 -33, i32 4, i32 41, i32 -23, i32 14]
@b = global [24 x i32] zeroinitializer

define void @scale(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at0 = getelementptr inbounds [3 x i32], ptr %p, i64 %i, i64 0
  %x0 = load i32, ptr %at0
  %y0 = mul i32 %x0, 5
  store i32 %y0, ptr %at0
  %at1 = getelementptr inbounds [3 x i32], ptr %p, i64 %i, i64 1
  %x1 = load i32, ptr %at1
  %y1 = mul i32 %x1, 6
  store i32 %y1, ptr %at1
  %at2 = getelementptr inbounds [3 x i32], ptr %p, i64 %i, i64 2
  %x2 = load i32, ptr %at2
  %y2 = mul i32 %x2, 7
  store i32 %y2, ptr %at2
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
