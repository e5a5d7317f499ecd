; check @length: ret i64 5
; check @order: ret i32 -1
; check-not @same: call
; check @overridden: call i64 @strlen
; check @replaceable: call i64 @strlen
@hello = constant [6 x i8] c"hello\00"
@help = constant [5 x i8] c"help\00"
@weak = weak constant [2 x i8] c"a\00"
declare i64 @strlen(ptr)
declare i32 @strcmp(ptr, ptr)
declare i32 @memcmp(ptr, ptr, i64)
define i64 @length() {
  %r = call i64 @strlen(ptr @hello)
  ret i64 %r
}
define i32 @order() {
  %r = call i32 @strcmp(ptr @hello, ptr @help)
  ret i32 %r
}
define i1 @same(ptr %a, ptr %b) {
  %order = call i32 @memcmp(ptr %a, ptr %b, i64 7)
  %r = icmp eq i32 %order, 0
  ret i1 %r
}
define i64 @overridden() {
  %r = call i64 @strlen(ptr @hello) nobuiltin
  ret i64 %r
}
define i64 @replaceable() {
  %r = call i64 @strlen(ptr @weak)
  ret i64 %r
}
