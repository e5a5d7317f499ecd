; check-not: alloca
; check-count: 2 = phi
; run: @sum(5) = 10
define i32 @sum(i32 %n) {
entry:
  %pair = alloca { i32, i32 }
  %total = getelementptr { i32, i32 }, ptr %pair, i32 0, i32 1
  call void @llvm.memset.p0.i64(ptr %pair, i8 0, i64 8, i1 false)
  br label %loop
loop:
  %i = load i32, ptr %pair
  %s = load i32, ptr %total
  %more = add i32 %s, %i
  store i32 %more, ptr %total
  %next = add i32 %i, 1
  store i32 %next, ptr %pair
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  %r = load i32, ptr %total
  ret i32 %r
}
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
