; A square root of what cannot be negative never sets errno.
; check @length: @llvm.sqrt
; check @norm: @llvm.sqrt
; check-not @difference: @llvm.sqrt
; check @is_zero: fcmp oeq double %x
declare double @sqrt(double)
declare double @llvm.fabs.f64(double)
define double @length(double %x, double %y) {
  %a = fmul double %x, %x
  %b = fmul double %y, %y
  %sum = fadd double %a, %b
  %r = call double @sqrt(double %sum)
  ret double %r
}
define double @norm(ptr %p) {
entry:
  br label %loop
loop:
  %sum = phi double [ 0.0, %entry ], [ %next, %loop ]
  %x = load volatile double, ptr %p
  %square = fmul double %x, %x
  %next = fadd double %sum, %square
  %more = fcmp one double %x, 0.0
  br i1 %more, label %loop, label %exit
exit:
  %r = call double @sqrt(double %next)
  ret double %r
}
define double @difference(double %x, double %y) {
  %a = fmul double %x, %x
  %b = fmul double %y, %y
  %d = fsub double %a, %b
  %r = call double @sqrt(double %d)
  ret double %r
}
define i1 @is_zero(double %x) {
  %m = call double @llvm.fabs.f64(double %x)
  %r = fcmp ole double %m, 0.0
  ret i1 %r
}
