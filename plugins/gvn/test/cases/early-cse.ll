; passes: early-cse
; The commuted add and the reload merge; the load after a store that may alias stays.
; check-count: 1 = add
; check-not: nsw
; check-count: 2 = load
define i32 @f(ptr %p, ptr %q, i32 %a) {
  %x = load i32, ptr %p
  %s = add nsw i32 %x, %a
  %y = load i32, ptr %p
  %t = add i32 %a, %y
  store i32 %t, ptr %q
  %z = load i32, ptr %p
  %r = mul i32 %s, %z
  ret i32 %r
}
