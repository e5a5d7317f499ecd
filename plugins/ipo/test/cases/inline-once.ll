; A chain of only calls collapses, through a cheap function that other modules may share. A function stays if it is
; noinline, shares its comdat, has an optnone caller or is in a cycle that nothing else calls.
; passes: inline-once
; check-not: @outer
; check-not: @shared
; check-not: @leaf
; check @f: call i32 @marked
; check @f: call i32 @paired
; check @plain: call i32 @kept
; check @ping: call void @pong
; run: @f(3) = 12
$shared = comdat any
$pair = comdat any
@partner = linkonce_odr global i32 0, comdat($pair)

define internal i32 @leaf(i32 %x) {
  %r = mul i32 %x, 2
  ret i32 %r
}
define linkonce_odr i32 @shared(i32 %x) comdat {
  %r = call i32 @leaf(i32 %x)
  ret i32 %r
}
define internal i32 @outer(i32 %x) {
  %r = call i32 @shared(i32 %x)
  %s = add i32 %r, %r
  ret i32 %s
}
define internal i32 @marked(i32 %x) noinline {
  ret i32 %x
}
define linkonce_odr i32 @paired(i32 %x) comdat($pair) {
  ret i32 %x
}
define i32 @f(i32 %x) {
  %a = call i32 @outer(i32 %x)
  %b = call i32 @marked(i32 %a)
  %c = call i32 @paired(i32 %b)
  ret i32 %c
}
define internal i32 @kept(i32 %x) {
  ret i32 %x
}
define i32 @plain(i32 %x) noinline optnone {
  %r = call i32 @kept(i32 %x)
  ret i32 %r
}
define internal void @ping() {
  call void @pong()
  ret void
}
define internal void @pong() {
  call void @ping()
  ret void
}
