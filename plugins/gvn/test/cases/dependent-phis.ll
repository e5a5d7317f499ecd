; Two equal delay lines of phis, each phi listed before the one that feeds it. Stages pair up across
; the lines, but no two stages of one line are equal.
; check-count @kernel: 4 = phi
; check-count @kernel: 1 = add
; run: @main() = 0

define i32 @kernel(i32 %seed, i32 %limit) noinline {
entry:
  br label %loop
loop:
  %a3 = phi i32 [ %seed, %entry ], [ %a2, %loop ]
  %b3 = phi i32 [ %seed, %entry ], [ %b2, %loop ]
  %a2 = phi i32 [ %seed, %entry ], [ %a1, %loop ]
  %b2 = phi i32 [ %seed, %entry ], [ %b1, %loop ]
  %a1 = phi i32 [ %seed, %entry ], [ %a0, %loop ]
  %b1 = phi i32 [ %seed, %entry ], [ %b0, %loop ]
  %a0 = phi i32 [ %seed, %entry ], [ %a.next, %loop ]
  %b0 = phi i32 [ %seed, %entry ], [ %b.next, %loop ]
  %a.next = add i32 %a0, 5
  %b.next = add i32 %b0, 5
  %more = icmp slt i32 %a.next, %limit
  br i1 %more, label %loop, label %done
done:
  %p = mul i32 %a3, %b3
  %q = mul i32 %p, %b2
  %r = sub i32 %q, %a1
  ret i32 %r
}

define i32 @main() {
  %r1 = call i32 @kernel(i32 1, i32 60)
  %bad1 = icmp ne i32 %r1, 77275
  %r2 = call i32 @kernel(i32 2, i32 10)
  %bad2 = icmp ne i32 %r2, 6
  %r3 = call i32 @kernel(i32 3, i32 0)
  %bad3 = icmp ne i32 %r3, 24
  %any2 = or i1 %bad1, %bad2
  %any3 = or i1 %any2, %bad3
  %status = zext i1 %any3 to i32
  ret i32 %status
}
