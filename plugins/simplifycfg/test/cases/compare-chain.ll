; check: switch i32 %x
; check-not: icmp
; run: @f(1) = 10
; run: @f(5) = 20
; run: @f(9) = 10
; run: @f(40) = 30
; run: @f(2) = 0
define i32 @f(i32 %x) {
entry:
  %a = icmp eq i32 %x, 1
  br i1 %a, label %ten, label %second
second:
  %b = icmp ne i32 %x, 5
  br i1 %b, label %third, label %twenty
third:
  %c = icmp eq i32 %x, 9
  br i1 %c, label %ten, label %fourth
fourth:
  %d = icmp eq i32 %x, 40
  br i1 %d, label %thirty, label %none
ten:
  ret i32 10
twenty:
  ret i32 20
thirty:
  ret i32 30
none:
  ret i32 0
}
