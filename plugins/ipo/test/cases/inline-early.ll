; passes: inline-tiny,inline-once
; check-not: @get
; check-not: @once
; check-count @f: 2 call i32 @twice
; run: @f(3) = 5
define internal i32 @get(i32 %x) {
  %r = add i32 %x, 1
  ret i32 %r
}
define internal i32 @once(i32 %x) {
  br label %exit
exit:
  ret i32 %x
}
define internal i32 @twice(i32 %x) {
  br label %exit
exit:
  ret i32 %x
}
define i32 @f(i32 %x) {
  %a = call i32 @get(i32 %x)
  %b = call i32 @get(i32 %a)
  %c = call i32 @once(i32 %b)
  %d = call i32 @twice(i32 %c)
  %e = call i32 @twice(i32 %d)
  ret i32 %e
}
