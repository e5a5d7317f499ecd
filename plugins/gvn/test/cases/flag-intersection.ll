; The two additions merge, and the survivor must lose nsw: the plain one wraps at the largest
; integer, and a kept flag would let the comparison fold to false.
; check-count @kernel: 1 = add
; check-count @kernel: 1 = icmp
; check-not @kernel: nsw
; run: @main() = 0

define i32 @kernel(i32 %x, i1 %safe) noinline {
entry:
  %strict = add nsw i32 %x, 1
  br i1 %safe, label %fast, label %careful
fast:
  ret i32 %strict
careful:
  %wrapping = add i32 %x, 1
  %wrapped = icmp slt i32 %wrapping, %x
  %r = select i1 %wrapped, i32 -1, i32 77
  ret i32 %r
}

define i32 @main() {
  %r1 = call i32 @kernel(i32 5, i1 true)
  %bad1 = icmp ne i32 %r1, 6
  %r2 = call i32 @kernel(i32 5, i1 false)
  %bad2 = icmp ne i32 %r2, 77
  %r3 = call i32 @kernel(i32 2147483647, i1 false)
  %bad3 = icmp ne i32 %r3, -1
  %any2 = or i1 %bad1, %bad2
  %any3 = or i1 %any2, %bad3
  %status = zext i1 %any3 to i32
  ret i32 %status
}
