; passes: instcombine,instcombine<final=true>
; check-not @f: call
; check @f: ret i64 -1
; check @sized: ret i64 12
; check @still_open: ret i1 false
declare void @llvm.assume(i1)
declare i1 @llvm.is.constant.i32(i32)
declare i64 @llvm.objectsize.i64.p0(ptr, i1, i1, i1)
@buffer = global [16 x i8] zeroinitializer
define i64 @f(ptr %p, i1 %c) {
  call void @llvm.assume(i1 %c)
  %size = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 true, i1 false)
  ret i64 %size
}
define i64 @sized() {
  %p = getelementptr i8, ptr @buffer, i64 4
  %size = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 true, i1 false)
  ret i64 %size
}
define i1 @still_open(i32 %x) {
  %known = call i1 @llvm.is.constant.i32(i32 %x)
  ret i1 %known
}
