; check-count: 5 = alloca
; run: @overlapping(1) = 1
; run: @written_table(0) = 9
@source = constant [2 x i32] [i32 1, i32 2], align 16
declare void @keep(ptr)
define void @escapes() {
  %a = alloca i32
  call void @keep(ptr %a)
  ret void
}
define i32 @is_volatile() {
  %a = alloca i32
  store volatile i32 1, ptr %a
  %r = load i32, ptr %a
  ret i32 %r
}
define i32 @indexed(i64 %i) {
  %a = alloca [4 x i32]
  store i32 1, ptr %a
  %p = getelementptr i32, ptr %a, i64 %i
  %r = load i32, ptr %p
  ret i32 %r
}
define i32 @overlapping(i32 %x) {
  %a = alloca [3 x i32]
  %second = getelementptr i32, ptr %a, i64 1
  store i32 %x, ptr %a
  store i32 2, ptr %second
  call void @llvm.memmove.p0.p0.i64(ptr %second, ptr %a, i64 8, i1 false)
  %r = load i32, ptr %second
  ret i32 %r
}
define i32 @written_table(i64 %i) {
  %a = alloca [2 x i32]
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr @source, i64 8, i1 false)
  %p = getelementptr i32, ptr %a, i64 %i
  store i32 9, ptr %p
  %r = load i32, ptr %a
  ret i32 %r
}
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
