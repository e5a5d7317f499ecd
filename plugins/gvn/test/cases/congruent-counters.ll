; Two counters start and step alike; proving them equal needs an optimistic guess about the back edge.
; check-count @kernel: 1 = phi
; check-count @kernel: 1 = add
; run: @main() = 0

define i32 @kernel(i32 %start, i32 %limit) noinline {
entry:
  br label %loop
loop:
  %i = phi i32 [ %start, %entry ], [ %i.next, %loop ]
  %j = phi i32 [ %start, %entry ], [ %j.next, %loop ]
  %i.next = add i32 %i, 3
  %j.next = add i32 %j, 3
  %more = icmp slt i32 %i.next, %limit
  br i1 %more, label %loop, label %done
done:
  %r = mul i32 %i, %j.next
  ret i32 %r
}

define i32 @main() {
  %r1 = call i32 @kernel(i32 2, i32 40)
  %bad1 = icmp ne i32 %r1, 1558
  %r2 = call i32 @kernel(i32 9, i32 0)
  %bad2 = icmp ne i32 %r2, 108
  %any2 = or i1 %bad1, %bad2
  %status = zext i1 %any2 to i32
  ret i32 %status
}
