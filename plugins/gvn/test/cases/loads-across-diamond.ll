; The reload after a diamond that stores to a neighbouring field is redundant. The one after a
; store through a pointer that may alias is not.
; check-count @kernel: 2 = load
; run: @main() = 0

@pair = global [2 x i32] [ i32 13, i32 0 ]
@spare = global i32 0

define i32 @kernel(ptr %p, ptr %q, i32 %x) noinline {
entry:
  %first = load i32, ptr %p
  %next = getelementptr inbounds i32, ptr %p, i32 1
  %small = icmp slt i32 %x, %first
  br i1 %small, label %left, label %right
left:
  store i32 %x, ptr %next
  br label %join
right:
  store i32 %first, ptr %next
  br label %join
join:
  %second = load i32, ptr %p
  store i32 %x, ptr %q
  %third = load i32, ptr %p
  %product = mul i32 %first, %second
  %r = add i32 %product, %third
  ret i32 %r
}

define i32 @main() {
  %r1 = call i32 @kernel(ptr @pair, ptr @spare, i32 5)
  %bad1 = icmp ne i32 %r1, 182
  %r2 = call i32 @kernel(ptr @pair, ptr @pair, i32 20)
  %bad2 = icmp ne i32 %r2, 189
  %any2 = or i1 %bad1, %bad2
  %status = zext i1 %any2 to i32
  ret i32 %status
}
