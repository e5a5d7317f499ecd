; check-not @chain: alloca
; check @partly: alloca [36 x i8]
; check-not @table: alloca
; run: @chain(7) = 7
; run: @partly() = 1
; run: @table(2) = 3
@source = constant [10 x i32] [i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10], align 16
@target = global [10 x i32] zeroinitializer
define i64 @chain(i64 %x) {
  %a = alloca { ptr, i64 }
  %b = alloca [16 x i8]
  %c = alloca { ptr, i64 }
  %whole = insertvalue { ptr, i64 } { ptr @source, i64 0 }, i64 %x, 1
  store { ptr, i64 } %whole, ptr %a
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 16, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %c, ptr %b, i64 16, i1 false)
  %p = getelementptr i8, ptr %c, i64 8
  %r = load i64, ptr %p
  ret i64 %r
}
define i32 @partly() {
  %a = alloca [10 x i32]
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr @source, i64 40, i1 false)
  %r = load i32, ptr %a
  store i32 99, ptr %a
  call void @llvm.memcpy.p0.p0.i64(ptr @target, ptr %a, i64 40, i1 false)
  ret i32 %r
}
define i32 @table(i64 %i) {
  %a = alloca [10 x i32], align 16
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr @source, i64 40, i1 false)
  %p = getelementptr i32, ptr %a, i64 %i
  %r = load i32, ptr %p
  ret i32 %r
}
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
