; The second loop reads the sum that the first computes.
; check-count: 2 {{^vector\.body}}
; run: @centre(@a, 10)
; run: @centre(@a, 8)

@a = global [24 x i32] [i32 -29, i32 8, i32 45, i32 -19, i32 18, i32 55, i32 -9, i32 28, i32 -36, i32 1, i32 38, i32 -26, i32 11, i32 48, i32 -16, i32 21, i32 58, i32 -6, i32 31, i32 -33, i32 4, i32 41, i32 -23, i32 14]
@b = global [24 x i32] zeroinitializer

define void @centre(ptr %p, i64 %n) {
entry:
  br label %gather
gather:
  %j = phi i64 [ 0, %entry ], [ %j.next, %gather ]
  %partial = phi i32 [ 0, %entry ], [ %sum, %gather ]
  %at = getelementptr inbounds i32, ptr %p, i64 %j
  %element = load i32, ptr %at
  %sum = add i32 %partial, %element
  %j.next = add nsw i64 %j, 1
  %again = icmp slt i64 %j.next, %n
  br i1 %again, label %gather, label %loop
loop:
  %i = phi i64 [ 0, %gather ], [ %next, %loop ]
  %from = getelementptr inbounds i32, ptr %p, i64 %i
  %x = load i32, ptr %from
  %y = sub i32 %x, %sum
  store i32 %y, ptr %from
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
