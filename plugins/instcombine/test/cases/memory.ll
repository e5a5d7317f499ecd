; check @cast: load i64
; check-not @cast: bitcast
; check @shared: bitcast
; check-not @copied_back: store
; check @changed_between: store i32 %old
; check @constant: ret i32 7
; check-not @no_offset: getelementptr
; check @element: getelementptr inbounds i32, ptr %p, i64 %i
target datalayout = "e-i64:64"
@table = constant [2 x i32] [i32 5, i32 7]
define i64 @cast(ptr %p) {
  %real = load double, ptr %p
  store double 1.0, ptr %p
  %bits = bitcast double %real to i64
  ret i64 %bits
}
define i64 @shared(ptr %p, ptr %q) {
  %real = load double, ptr %p
  store double %real, ptr %q
  %bits = bitcast double %real to i64
  ret i64 %bits
}
define void @copied_back(ptr %p) {
  %old = load i32, ptr %p
  store i32 %old, ptr %p
  ret void
}
define void @changed_between(ptr %p, ptr %q) {
  %old = load i32, ptr %p
  store i32 1, ptr %q
  store i32 %old, ptr %p
  ret void
}
define i32 @constant() {
  %address = getelementptr i8, ptr @table, i64 4
  %r = load i32, ptr %address
  ret i32 %r
}
define ptr @no_offset(ptr %p) {
  %r = getelementptr i8, ptr %p, i64 0
  ret ptr %r
}
define ptr @element(ptr %p, i64 %i) {
  %r = getelementptr inbounds [8 x i32], ptr %p, i64 0, i64 %i
  ret ptr %r
}
