; passes: instcombine<sink=true>
; check: {{then:.*\n.*}}mul
; check: {{entry:\n.*}}load
; run: @f(1, 3) = 14
@cell = global i32 5
define i32 @f(i1 %c, i32 %x) {
entry:
  %old = load i32, ptr @cell
  store i32 %x, ptr @cell
  %square = mul i32 %x, %x
  br i1 %c, label %then, label %else
then:
  %r = add i32 %square, %old
  ret i32 %r
else:
  ret i32 0
}
