; The vector loop runs only if what it assumes holds.
; passes: loop-vectorize<lanes=4>

@a = global [64 x i32] [i32 -9, i32 5, i32 -4, i32 10, i32 1, i32 -8, i32 6, i32 -3, i32 11, i32 2, i32 -7, i32 7, i32 -2, i32 12, i32 3, i32 -6, i32 8, i32 -1, i32 13, i32 4, i32 -5, i32 9, i32 0, i32 -9, i32 5, i32 -4, i32 10, i32 1, i32 -8, i32 6, i32 -3, i32 11, i32 2, i32 -7, i32 7, i32 -2, i32 12, i32 3, i32 -6, i32 8, i32 -1, i32 13, i32 4, i32 -5, i32 9, i32 0, i32 -9, i32 5, i32 -4, i32 10, i32 1, i32 -8, i32 6, i32 -3, i32 11, i32 2, i32 -7, i32 7, i32 -2, i32 12, i32 3, i32 -6, i32 8, i32 -1]
@b = global [64 x i32] zeroinitializer

; check @strided: icmp eq i64 %step, 1
; run: @strided(@a, 1, 23)
; run: @strided(@a, 2, 23)
; run: @strided(@a, 0, 23)
define void @strided(ptr %p, i64 %step, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %index = mul i64 %i, %step
  %at = getelementptr i32, ptr %p, i64 %index
  %old = load i32, ptr %at
  %new = add i32 %old, 5
  store i32 %new, ptr %at
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; A stride that is also the count is the length of a row.
; check-not @column: x i32>
define void @column(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %index = mul i64 %i, %n
  %at = getelementptr i32, ptr %p, i64 %index
  %old = load i32, ptr %at
  %new = add i32 %old, 5
  store i32 %new, ptr %at
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; In the second run the index wraps from 2^32 - 1 to 0. The addresses between are not valid.
; check @wrapping: @llvm.masked.store
; run: @wrapping(3, 23)
; run: @wrapping(4294967290, 23)
define void @wrapping(i32 %first, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %join ]
  %sum = add i32 %i, %first
  %index = zext i32 %sum to i64
  %is.small = icmp ult i32 %sum, 64
  br i1 %is.small, label %then, label %join
then:
  %at = getelementptr i32, ptr @a, i64 %index
  %old = load i32, ptr %at
  %new = add i32 %old, 5
  store i32 %new, ptr %at
  br label %join
join:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; The count and the base are loaded in each iteration. In the second run the loop overwrites the count.
; check @loaded: store <4 x i32>
; run: @describe(@b, 23)
; run: @describe(@a, 23)
define void @describe(ptr %counts, i32 %n) {
  %count.at = getelementptr i32, ptr %counts, i64 9
  store i32 %n, ptr %count.at
  %base.at = alloca ptr
  store ptr @a, ptr %base.at
  call void @loaded(ptr %base.at, ptr %count.at)
  ret void
}

define void @loaded(ptr %base.at, ptr %count.at) {
entry:
  %first = load ptr, ptr %base.at
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %p = phi ptr [ %first, %entry ], [ %base, %loop ]
  %at = getelementptr i32, ptr %p, i32 %i
  %old = load i32, ptr %at
  %new = and i32 %old, 13
  store i32 %new, ptr %at
  %base = load ptr, ptr %base.at
  %n = load i32, ptr %count.at
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
