; A check of _FORTIFY_SOURCE goes only where the transfer is sure to fit, or the size is not known.
; check-not @fits: _chk
; check-count @overflows: 3 _chk(
target datalayout = "e-i64:64"
@text = constant [4 x i8] c"abc\00"
declare ptr @__memcpy_chk(ptr, ptr, i64, i64)
declare ptr @__strcpy_chk(ptr, ptr, i64)

define void @fits(ptr %to, ptr %from, i64 %n) {
  call ptr @__memcpy_chk(ptr %to, ptr %from, i64 20, i64 20)
  call ptr @__memcpy_chk(ptr %to, ptr %from, i64 %n, i64 -1)
  call ptr @__memcpy_chk(ptr %to, ptr %from, i64 %n, i64 %n)
  call ptr @__strcpy_chk(ptr %to, ptr @text, i64 4)
  ret void
}

define void @overflows(ptr %to, ptr %from, i64 %n) {
  call ptr @__memcpy_chk(ptr %to, ptr %from, i64 21, i64 20)
  call ptr @__memcpy_chk(ptr %to, ptr %from, i64 %n, i64 20)
  call ptr @__strcpy_chk(ptr %to, ptr @text, i64 3)
  ret void
}
