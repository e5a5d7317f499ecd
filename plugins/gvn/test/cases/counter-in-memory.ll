; A counter kept in memory runs in step with one kept in a phi. Seeing it takes load forwarding
; around the back edge and optimistic congruence in the same fixed point.
; check-count @kernel: 1 = phi
; check-count @kernel: 1 = add
; check-count @kernel: 0 = load
; run: @main() = 0

@count = global i32 0

define i32 @kernel(ptr %p, i32 %start, i32 %limit) noinline {
entry:
  store i32 %start, ptr %p
  br label %loop
loop:
  %i = phi i32 [ %start, %entry ], [ %i.next, %loop ]
  %held = load i32, ptr %p
  %held.next = add i32 %held, 2
  store i32 %held.next, ptr %p
  %i.next = add i32 %i, 2
  %more = icmp slt i32 %i.next, %limit
  br i1 %more, label %loop, label %done
done:
  %r = mul i32 %held, %i.next
  ret i32 %r
}

define i32 @main() {
  %r1 = call i32 @kernel(ptr @count, i32 1, i32 30)
  %bad1 = icmp ne i32 %r1, 899
  %r2 = call i32 @kernel(ptr @count, i32 6, i32 0)
  %bad2 = icmp ne i32 %r2, 48
  %any2 = or i1 %bad1, %bad2
  %status = zext i1 %any2 to i32
  ret i32 %status
}
