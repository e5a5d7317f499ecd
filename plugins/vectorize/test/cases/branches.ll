; Both sides of a branch are computed, unless one could then fault. What one side loads or stores is masked.

@a = global [24 x i32] [i32 -29, i32 8, i32 45, i32 -19, i32 18, i32 55, i32 -9, i32 28, i32 -36, i32 1, i32 38, i32 -26, i32 11, i32 48, i32 -16, i32 21, i32 58, i32 -6, i32 31, i32 -33, i32 4, i32 41, i32 -23, i32 14]
@b = global [24 x i32] zeroinitializer

; check @triangle: select <4 x i1>
; run: @triangle(@a, @b, 23)
define void @triangle(ptr %p, ptr noalias %q, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %join ]
  %from = getelementptr inbounds i32, ptr %p, i64 %i
  %x = load i32, ptr %from
  %is = icmp sgt i32 %x, 0
  br i1 %is, label %then, label %join
then:
  %y = mul i32 %x, 3
  br label %join
join:
  %z = phi i32 [ %y, %then ], [ 7, %loop ]
  %to = getelementptr inbounds i32, ptr %q, i64 %i
  store i32 %z, ptr %to
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; check-not @divides: x i32>
define void @divides(ptr %p, ptr noalias %q, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %join ]
  %from = getelementptr inbounds i32, ptr %p, i64 %i
  %x = load i32, ptr %from
  %is = icmp sgt i32 %x, 0
  br i1 %is, label %then, label %join
then:
  %y = sdiv i32 100, %x
  br label %join
join:
  %z = phi i32 [ %y, %then ], [ 7, %loop ]
  %to = getelementptr inbounds i32, ptr %q, i64 %i
  store i32 %z, ptr %to
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; check @loads: @llvm.masked.load
; check-count @loads: 1 = load <4 x i32>
define void @loads(ptr %p, ptr noalias %q, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %join ]
  %from = getelementptr inbounds i32, ptr %p, i64 %i
  %x = load i32, ptr %from
  %is = icmp sgt i32 %x, 0
  br i1 %is, label %then, label %join
then:
  %far = getelementptr i32, ptr %from, i64 1000
  %y = load i32, ptr %far
  br label %join
join:
  %z = phi i32 [ %y, %then ], [ 7, %loop ]
  %to = getelementptr inbounds i32, ptr %q, i64 %i
  store i32 %z, ptr %to
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; check @stores: @llvm.masked.store
; check-count @stores: 1 store <4 x i32>
; run: @stores(@a, @b, 23)
define void @stores(ptr %p, ptr noalias %q, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %join ]
  %from = getelementptr inbounds i32, ptr %p, i64 %i
  %x = load i32, ptr %from
  %is = icmp sgt i32 %x, 0
  br i1 %is, label %then, label %join
then:
  %y = add i32 %x, 1
  store i32 %y, ptr %from
  br label %join
join:
  %z = phi i32 [ %y, %then ], [ 7, %loop ]
  %to = getelementptr inbounds i32, ptr %q, i64 %i
  store i32 %z, ptr %to
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
