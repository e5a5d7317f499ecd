; The last load is known on one path only. Loading on the other path too turns it into a phi, and
; the first path then needs no load: it gets the stored value.
; check-count @kernel: 1 = load
; check-count @kernel: 1 = phi
; run: @main() = 0

@cell = global i32 21

define i32 @kernel(ptr %p, i32 %x) noinline {
entry:
  %positive = icmp sgt i32 %x, 0
  br i1 %positive, label %update, label %join
update:
  store i32 %x, ptr %p
  br label %join
join:
  %v = load i32, ptr %p
  %r = mul i32 %v, 3
  ret i32 %r
}

define i32 @main() {
  %r1 = call i32 @kernel(ptr @cell, i32 -1)
  %bad1 = icmp ne i32 %r1, 63
  %r2 = call i32 @kernel(ptr @cell, i32 8)
  %bad2 = icmp ne i32 %r2, 24
  %r3 = call i32 @kernel(ptr @cell, i32 0)
  %bad3 = icmp ne i32 %r3, 24
  %any2 = or i1 %bad1, %bad2
  %any3 = or i1 %any2, %bad3
  %status = zext i1 %any3 to i32
  ret i32 %status
}
