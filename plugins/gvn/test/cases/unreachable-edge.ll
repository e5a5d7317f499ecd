; The mode stays 4 only if the branch that changes it is never taken, and the reverse.
; check-count @kernel: 1 = phi
; check-count @kernel: 0 = mul
; check-count @kernel: 1 = icmp
; run: @main() = 0

define i32 @kernel(i32 %n) noinline {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  %mode = phi i32 [ 4, %entry ], [ %mode.next, %latch ]
  %changed = icmp ne i32 %mode, 4
  br i1 %changed, label %change, label %latch
change:
  %scaled = mul i32 %mode, %i
  br label %latch
latch:
  %mode.next = phi i32 [ %scaled, %change ], [ %mode, %loop ]
  %i.next = add i32 %i, %mode.next
  %more = icmp slt i32 %i.next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %i.next
}

define i32 @main() {
  %r1 = call i32 @kernel(i32 0)
  %bad1 = icmp ne i32 %r1, 4
  %r2 = call i32 @kernel(i32 37)
  %bad2 = icmp ne i32 %r2, 40
  %any2 = or i1 %bad1, %bad2
  %status = zext i1 %any2 to i32
  ret i32 %status
}
