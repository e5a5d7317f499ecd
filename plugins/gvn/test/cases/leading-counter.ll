; One counter always runs one step ahead of the other, so it is the other's next value.
; check-count @kernel: 1 = phi
; check-count @kernel: 1 = add
; run: @main() = 0

define i32 @kernel(i32 %limit) noinline {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %ahead = phi i32 [ 1, %entry ], [ %ahead.next, %loop ]
  %i.next = add i32 %i, 1
  %ahead.next = add i32 %ahead, 1
  %area = mul i32 %i, %ahead
  %more = icmp slt i32 %area, %limit
  br i1 %more, label %loop, label %done
done:
  ret i32 %area
}

define i32 @main() {
  %r1 = call i32 @kernel(i32 100)
  %bad1 = icmp ne i32 %r1, 110
  %r2 = call i32 @kernel(i32 0)
  %bad2 = icmp ne i32 %r2, 0
  %any2 = or i1 %bad1, %bad2
  %status = zext i1 %any2 to i32
  ret i32 %status
}
