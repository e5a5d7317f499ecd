; check @caller: call i32 @jumps
; check @caller: call i32 @recursive
; check @caller: call i32 @marked
declare i32 @setjmp(ptr) returns_twice
define internal i32 @jumps(ptr %p) {
  %r = call i32 @setjmp(ptr %p)
  ret i32 %r
}
define i32 @recursive(i32 %n) {
  %r = call i32 @recursive(i32 %n)
  ret i32 %r
}
define internal i32 @marked() noinline {
  ret i32 1
}
define void @caller(ptr %p) {
  %a = call i32 @jumps(ptr %p)
  %b = call i32 @recursive(i32 %a)
  %c = call i32 @marked()
  ret void
}
