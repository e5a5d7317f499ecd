; check-count @digit: 1 icmp
; check-count @letter: 1 icmp
; check @guards_poison: select i1
; run: @digit(57) = 1
; run: @digit(58) = 0
; run: @letter(101) = 1
; run: @letter(70) = 0
; run: @guards_poison(40, 1) = 0
define i1 @digit(i8 %c) {
  %low = icmp sge i8 %c, 48
  %high = icmp sle i8 %c, 57
  %r = select i1 %low, i1 %high, i1 false
  ret i1 %r
}
define i1 @letter(i8 %c) {
  %lower = icmp eq i8 %c, 101
  %upper = icmp eq i8 %c, 69
  %r = or i1 %lower, %upper
  ret i1 %r
}
define i1 @guards_poison(i32 %n, i32 %x) {
  %bits = shl i32 %x, %n
  %fits = icmp ult i32 %n, 32
  %set = icmp ne i32 %bits, 0
  %r = select i1 %fits, i1 %set, i1 false
  ret i1 %r
}
