; check-not: @change
; check @caller: llvm.memcpy
; check-not @caller: tail call
; run: @caller() = 1
@cell = global i32 0
define void @observe(ptr %p) noinline {
  %v = load i32, ptr %p
  store i32 %v, ptr @cell
  ret void
}
define internal void @change(ptr byval(i32) %copy, ptr %other) {
  store i32 2, ptr %copy
  tail call void @observe(ptr %other)
  ret void
}
define i32 @caller() {
  %a = alloca i32
  store i32 1, ptr %a
  call void @change(ptr byval(i32) %a, ptr %a)
  %r = load i32, ptr %a
  ret i32 %r
}
