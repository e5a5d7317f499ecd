; The loop only writes back the value the cell already holds, so memory at the loop head is the
; memory on entry and one load is enough.
; check-count @kernel: 1 = load
; check-count @kernel: 1 = phi
; run: @main() = 0

@cell = global i32 7

define i32 @kernel(ptr %p, i32 %n) noinline {
entry:
  %before = load i32, ptr %p
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  %inside = load i32, ptr %p
  %odd = trunc i32 %i to i1
  br i1 %odd, label %rewrite, label %latch
rewrite:
  store i32 %inside, ptr %p
  br label %latch
latch:
  %i.next = add i32 %i, %inside
  %more = icmp slt i32 %i.next, %n
  br i1 %more, label %loop, label %done
done:
  %after = load i32, ptr %p
  %scaled = mul i32 %i.next, %after
  %r = sub i32 %scaled, %before
  ret i32 %r
}

define i32 @main() {
  %r1 = call i32 @kernel(ptr @cell, i32 50)
  %bad1 = icmp ne i32 %r1, 385
  %r2 = call i32 @kernel(ptr @cell, i32 0)
  %bad2 = icmp ne i32 %r2, 42
  %any2 = or i1 %bad1, %bad2
  %status = zext i1 %any2 to i32
  ret i32 %status
}
