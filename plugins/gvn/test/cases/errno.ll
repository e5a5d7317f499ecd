; A function that sets only errno leaves alone what cannot be that.
@count = global i32 0
declare double @log(double) nounwind willreturn memory(errnomem: write)
declare double @more(double) nounwind willreturn memory(write, errnomem: write)

; check-count @across: 1 = load
; check @across: load i32, ptr %maybe
define i32 @across(ptr noalias %wide, ptr %maybe, double %x) {
  store i32 0, ptr %maybe
  store i32 1, ptr @count
  store double %x, ptr %wide
  %y = call double @log(double %x)
  %a = load double, ptr %wide
  %b = load i32, ptr @count
  %c = load i32, ptr %maybe
  %d = fptosi double %a to i32
  %e = add i32 %b, %c
  %r = add i32 %d, %e
  ret i32 %r
}

; check @writes_more: = load
define i32 @writes_more(double %x) {
  store i32 1, ptr @count
  %y = call double @more(double %x)
  %r = load i32, ptr @count
  ret i32 %r
}
