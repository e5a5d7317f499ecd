; passes: inferattrs,function-attrs
; check: @reads(ptr captures(none) readonly %p)
; check: @keeps(ptr %p)
; check: @replaceable(ptr %p) {
; check: define noalias ptr @allocates
; check: define ptr @shares
; check: memory(argmem: read) nounwind willreturn
@kept = global ptr null
declare ptr @malloc(i64)
define i32 @reads(ptr %p) {
  %r = load i32, ptr %p
  ret i32 %r
}
define void @keeps(ptr %p) {
  store ptr %p, ptr @kept
  ret void
}
define linkonce_odr void @replaceable(ptr %p) {
  ret void
}
define ptr @allocates() {
  %r = call ptr @malloc(i64 4)
  ret ptr %r
}
define ptr @shares() {
  %r = call ptr @malloc(i64 4)
  store ptr %r, ptr @kept
  ret ptr %r
}
