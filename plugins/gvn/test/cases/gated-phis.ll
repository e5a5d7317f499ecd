; Two diamonds and a select choose between the same values on the same condition, so all three agree.
; check-count @kernel: 1 = mul
; run: @main() = 0

@log = global i32 0

define i32 @kernel(i32 %a, i32 %b, i1 %c) noinline {
entry:
  br i1 %c, label %then1, label %join1
then1:
  store volatile i32 1, ptr @log
  br label %join1
join1:
  %x = phi i32 [ %a, %then1 ], [ %b, %entry ]
  %x7 = mul i32 %x, 7
  br i1 %c, label %then2, label %join2
then2:
  store volatile i32 2, ptr @log
  br label %join2
join2:
  %y = phi i32 [ %a, %then2 ], [ %b, %join1 ]
  %y7 = mul i32 %y, 7
  %z = select i1 %c, i32 %a, i32 %b
  %z7 = mul i32 %z, 7
  %sum = add i32 %x7, %y7
  %r = add i32 %sum, %z7
  ret i32 %r
}

define i32 @main() {
  %r1 = call i32 @kernel(i32 2, i32 5, i1 true)
  %bad1 = icmp ne i32 %r1, 42
  %r2 = call i32 @kernel(i32 2, i32 5, i1 false)
  %bad2 = icmp ne i32 %r2, 105
  %any2 = or i1 %bad1, %bad2
  %status = zext i1 %any2 to i32
  ret i32 %status
}
