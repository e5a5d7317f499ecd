; check @halve: fmul double %x, 5.000000e-01
; check @third: fdiv
; check @narrow: fadd float
; check @plus_zero: fadd
; run: @narrow(16777216, 1)
; run: @plus_zero(-0.0)
define double @halve(double %x) {
  %r = fdiv double %x, 2.0
  ret double %r
}
define double @third(double %x) {
  %r = fdiv double %x, 3.0
  ret double %r
}
define float @narrow(float %a, float %b) {
  %x = fpext float %a to double
  %y = fpext float %b to double
  %sum = fadd double %x, %y
  %r = fptrunc double %sum to float
  ret float %r
}
define double @plus_zero(double %x) {
  %r = fadd double %x, 0.0
  ret double %r
}
