; A lane touches memory that its iteration would skip only if that can neither fault nor race.
; passes: loop-vectorize<lanes=4>

@a = global [64 x i32] [i32 -9, i32 5, i32 -4, i32 10, i32 1, i32 -8, i32 6, i32 -3, i32 11, i32 2, i32 -7, i32 7, i32 -2, i32 12, i32 3, i32 -6, i32 8, i32 -1, i32 13, i32 4, i32 -5, i32 9, i32 0, i32 -9, i32 5, i32 -4, i32 10, i32 1, i32 -8, i32 6, i32 -3, i32 11, i32 2, i32 -7, i32 7, i32 -2, i32 12, i32 3, i32 -6, i32 8, i32 -1, i32 13, i32 4, i32 -5, i32 9, i32 0, i32 -9, i32 5, i32 -4, i32 10, i32 1, i32 -8, i32 6, i32 -3, i32 11, i32 2, i32 -7, i32 7, i32 -2, i32 12, i32 3, i32 -6, i32 8, i32 -1]
@b = global [64 x i32] zeroinitializer

; check-not @stores_anyway: masked
; check @stores_anyway: select <4 x i1>
; run: @stores_anyway(@a, @b, 23)
define void @stores_anyway(ptr %p, ptr noalias %q, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %join ]
  %from = getelementptr i32, ptr %p, i64 %i
  %to = getelementptr i32, ptr %q, i64 %i
  %x = load i32, ptr %from
  %is = icmp sgt i32 %x, 0
  br i1 %is, label %then, label %else
then:
  store i32 %x, ptr %to
  br label %join
else:
  store i32 7, ptr %to
  br label %join
join:
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; The second run goes past the end of the array, in iterations that do not read it.
; check-not @known_array: masked
; check @known_array: icmp ule i64
; run: @known_array(@a, @b, 23)
; run: @known_array(@b, @a, 64)
define void @known_array(ptr %p, ptr noalias %q, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %join ]
  %from = getelementptr i32, ptr %p, i64 %i
  %to = getelementptr i32, ptr %q, i64 %i
  %x = load i32, ptr %from
  %is = icmp sgt i32 %x, 0
  br i1 %is, label %then, label %join
then:
  %at = getelementptr i32, ptr @short, i64 %i
  %y = load i32, ptr %at
  br label %join
join:
  %z = phi i32 [ %y, %then ], [ 7, %loop ]
  store i32 %z, ptr %to
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

@short = global [24 x i32] zeroinitializer

; check-not @at_a_stride: x i32>
define void @at_a_stride(ptr %p, ptr noalias %q, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %join ]
  %from = getelementptr i32, ptr %p, i64 %i
  %to = getelementptr i32, ptr %q, i64 %i
  %x = load i32, ptr %from
  %is = icmp sgt i32 %x, 0
  br i1 %is, label %then, label %join
then:
  %at = getelementptr [2 x i32], ptr %q, i64 %i
  store i32 %x, ptr %at
  br label %join
join:
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
