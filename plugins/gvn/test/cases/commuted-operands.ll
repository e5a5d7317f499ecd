; Commuted operands and mirrored predicates give the same value; a reversed subtraction does not.
; check-count @kernel: 1 = add
; check-count @kernel: 1 = mul
; check-count @kernel: 1 = icmp
; check-count @kernel: 1 = select
; check-count @kernel: 2 = sub
; run: @main() = 0

define i32 @kernel(i32 %a, i32 %b) noinline {
  %s1 = add i32 %a, %b
  %s2 = add i32 %b, %a
  %m1 = mul i32 %s1, %a
  %m2 = mul i32 %a, %s2
  %c1 = icmp slt i32 %m1, %b
  %c2 = icmp sgt i32 %b, %m2
  %v1 = select i1 %c1, i32 %s1, i32 %m1
  %v2 = select i1 %c2, i32 %s2, i32 %m2
  %d1 = sub i32 %v1, %b
  %d2 = sub i32 %b, %v2
  %high = shl i32 %d1, 8
  %r = xor i32 %high, %d2
  ret i32 %r
}

define i32 @main() {
  %r1 = call i32 @kernel(i32 3, i32 11)
  %bad1 = icmp ne i32 %r1, -7967
  %r2 = call i32 @kernel(i32 -2, i32 9)
  %bad2 = icmp ne i32 %r2, -510
  %any2 = or i1 %bad1, %bad2
  %status = zext i1 %any2 to i32
  ret i32 %status
}
