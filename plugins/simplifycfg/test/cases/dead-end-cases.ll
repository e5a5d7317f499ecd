; check-not: unreachable
; check-not: i32 7, label
; check: i32 3, label
; run: @f(1) = 10
; run: @f(3) = 30
; run: @f(9) = 0
@cell = global i32 0
define i32 @f(i32 %x) {
entry:
  switch i32 %x, label %other [ i32 1, label %one  i32 5, label %never  i32 3, label %three  i32 7, label %doomed ]
one:
  ret i32 10
three:
  ret i32 30
never:
  unreachable
doomed:
  store i32 1, ptr @cell
  unreachable
other:
  ret i32 0
}
