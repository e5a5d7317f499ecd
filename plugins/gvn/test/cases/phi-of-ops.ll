; An operation on a phi is already computed on each incoming path, so it becomes a phi of those.
; check-count @kernel: 2 = mul
; run: @main() = 0

@seen = global i32 0

define i32 @kernel(i32 %a, i32 %b, i32 %k) noinline {
entry:
  %less = icmp slt i32 %a, %b
  br i1 %less, label %left, label %right
left:
  %ak = mul i32 %a, %k
  store i32 %ak, ptr @seen
  br label %join
right:
  %bk = mul i32 %k, %b
  store i32 %bk, ptr @seen
  br label %join
join:
  %least = phi i32 [ %a, %left ], [ %b, %right ]
  %r = mul i32 %least, %k
  ret i32 %r
}

define i32 @main() {
  %r1 = call i32 @kernel(i32 3, i32 8, i32 5)
  %bad1 = icmp ne i32 %r1, 15
  %r2 = call i32 @kernel(i32 9, i32 2, i32 7)
  %bad2 = icmp ne i32 %r2, 14
  %any2 = or i1 %bad1, %bad2
  %status = zext i1 %any2 to i32
  ret i32 %status
}
