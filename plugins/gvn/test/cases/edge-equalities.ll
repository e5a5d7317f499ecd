; A branch on equality and a switch case each fix a value on their edge. Two cases that share a
; target fix nothing, so that division stays.
; check-count @kernel: 1 = mul
; check-count @kernel: 1 = udiv
; run: @main() = 0

define i32 @kernel(i32 %a, i32 %b, i32 %k) noinline {
entry:
  %ak = mul i32 %a, %k
  %same = icmp eq i32 %a, %b
  br i1 %same, label %equal, label %choose
equal:
  %bk = mul i32 %b, %k
  %sum = add i32 %ak, %bk
  ret i32 %sum
choose:
  switch i32 %k, label %other [
    i32 6, label %six
    i32 2, label %shared
    i32 5, label %shared
  ]
six:
  %known = udiv i32 600, %k
  ret i32 %known
shared:
  %unknown = udiv i32 900, %k
  ret i32 %unknown
other:
  ret i32 %ak
}

define i32 @main() {
  %r1 = call i32 @kernel(i32 4, i32 4, i32 7)
  %bad1 = icmp ne i32 %r1, 56
  %r2 = call i32 @kernel(i32 4, i32 1, i32 6)
  %bad2 = icmp ne i32 %r2, 100
  %r3 = call i32 @kernel(i32 4, i32 1, i32 2)
  %bad3 = icmp ne i32 %r3, 450
  %r4 = call i32 @kernel(i32 4, i32 1, i32 5)
  %bad4 = icmp ne i32 %r4, 180
  %r5 = call i32 @kernel(i32 4, i32 1, i32 9)
  %bad5 = icmp ne i32 %r5, 36
  %any2 = or i1 %bad1, %bad2
  %any3 = or i1 %any2, %bad3
  %any4 = or i1 %any3, %bad4
  %any5 = or i1 %any4, %bad5
  %status = zext i1 %any5 to i32
  ret i32 %status
}
