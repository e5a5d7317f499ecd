; Slots behind several choices, which are written, copied and compared.
@cells = global [2 x i32] [i32 70, i32 80]
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

; check-not @swapped: alloca
; run: @swapped(7) = 21
; run: @swapped(8) = 34
define i32 @swapped(i32 %n) {
entry:
  %a = alloca [2 x i32]
  %b = alloca [2 x i32]
  %a1 = getelementptr i8, ptr %a, i64 4
  store i32 0, ptr %a
  store i32 1, ptr %a1
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %from = phi ptr [ %a, %entry ], [ %to, %loop ]
  %to = phi ptr [ %b, %entry ], [ %from, %loop ]
  %from1 = getelementptr i8, ptr %from, i64 4
  %to1 = getelementptr i8, ptr %to, i64 4
  %x = load i32, ptr %from
  %y = load i32, ptr %from1
  %sum = add i32 %x, %y
  store i32 %y, ptr %to
  store i32 %sum, ptr %to1
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  %r = load i32, ptr %to1
  ret i32 %r
}

; check-not @other_one: alloca
; run: @other_one(3, 5) = 2
; run: @other_one(9, 5) = 4
define i32 @other_one(i32 %x, i32 %y) {
  %a = alloca i32
  %b = alloca i32
  store i32 %x, ptr %a
  store i32 %y, ptr %b
  %less = icmp slt i32 %x, %y
  %most = select i1 %less, ptr %b, ptr %a
  %first = icmp eq ptr %most, %a
  %least = select i1 %first, ptr %b, ptr %a
  %high = load i32, ptr %most
  %low = load i32, ptr %least
  %r = sub i32 %high, %low
  ret i32 %r
}

; The second load must not read through the choice where that is the slot.
; check-not @with_others: alloca
; run: @with_others(1, 0, @cells) = 10
; run: @with_others(0, 0, @cells) = 140
; run: @with_others(0, 1, @cells) = 160
define i32 @with_others(i1 %c, i1 %d, ptr %p) {
  %a = alloca i32
  store i32 5, ptr %a
  %q = getelementptr i8, ptr %p, i64 4
  %outer = select i1 %d, ptr %q, ptr %p
  %chosen = select i1 %c, ptr %a, ptr %outer
  %x = load i32, ptr %chosen
  %y = load i32, ptr %chosen
  %r = add i32 %x, %y
  ret i32 %r
}

; check-not @copied: alloca
; run: @copied(1) = 66
; run: @copied(0) = 55
define i32 @copied(i1 %c) {
  %a = alloca i32
  %b = alloca i32
  store i32 5, ptr %a
  store i32 6, ptr %b
  %to = select i1 %c, ptr %a, ptr %b
  %from = select i1 %c, ptr %b, ptr %a
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 4, i1 false)
  %x = load i32, ptr %a
  %y = load i32, ptr %b
  %tens = mul i32 %x, 10
  %r = add i32 %tens, %y
  ret i32 %r
}

; check-not @indexed: alloca
; run: @indexed(3, 5) = 5
; run: @indexed(9, 5) = 9
define i32 @indexed(i32 %x, i32 %y) {
  %pair = alloca [2 x i32]
  %second = getelementptr i32, ptr %pair, i64 1
  store i32 %x, ptr %pair
  store i32 %y, ptr %second
  %less = icmp slt i32 %x, %y
  %index = zext i1 %less to i64
  %most = getelementptr i32, ptr %pair, i64 %index
  %r = load i32, ptr %most
  ret i32 %r
}

; The end of one slot may be the start of another.
; check-count @past_the_end: 2 alloca
define i1 @past_the_end(i1 %c) {
  %a = alloca i32
  %b = alloca i32
  %end = getelementptr i8, ptr %a, i64 4
  %chosen = select i1 %c, ptr %end, ptr %b
  %r = icmp eq ptr %chosen, %b
  ret i1 %r
}

; check @unknown_pointer: alloca
define i1 @unknown_pointer(i1 %c, ptr %p) {
  %a = alloca i32
  %chosen = select i1 %c, ptr %a, ptr %p
  %r = icmp eq ptr %chosen, null
  ret i1 %r
}
