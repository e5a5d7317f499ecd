; passes: ipconstprop,argpromotion,deadargelim,fastcc
; check: define internal fastcc i32 @scale(i32 {{%\w+}})
; check: define internal i32 @pointed_to(i32 %unused)
; check: @overwrites(ptr %p, ptr %q)
; run: @f(6) = 19
@table = global ptr @pointed_to
define internal i32 @scale(ptr %p, i32 %factor, i32 %unused) {
  %v = load i32, ptr %p
  %r = mul i32 %v, %factor
  ret i32 %r
}
define internal i32 @pointed_to(i32 %unused) {
  ret i32 0
}
define internal i32 @overwrites(ptr %p, ptr %q) {
  store i32 1, ptr %q
  %r = load i32, ptr %p
  ret i32 %r
}
define i32 @f(i32 %x) {
  %a = alloca i32
  store i32 %x, ptr %a
  %b = call i32 @scale(ptr %a, i32 3, i32 %x)
  %c = call i32 @overwrites(ptr %a, ptr %a)
  %r = add i32 %b, %c
  ret i32 %r
}
