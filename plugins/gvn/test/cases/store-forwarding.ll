; Stored values reach later loads: whole, as another type, and one byte at a time (little-endian).
; check-count @kernel: 0 = load
; run: @main() = 0

@cells = global [2 x i32] zeroinitializer

define i32 @kernel(ptr %p, i32 %x, float %f) noinline {
  %p4 = getelementptr inbounds i8, ptr %p, i32 4
  store i32 %x, ptr %p
  store float %f, ptr %p4
  %whole = load i32, ptr %p
  %bits = load i32, ptr %p4
  %p2 = getelementptr inbounds i8, ptr %p, i32 2
  %byte = load i8, ptr %p2
  %wide = zext i8 %byte to i32
  %mixed = xor i32 %whole, %bits
  %r = add i32 %mixed, %wide
  ret i32 %r
}

define i32 @main() {
  %r1 = call i32 @kernel(ptr @cells, i32 287454020, float 1.5)
  %bad1 = icmp ne i32 %r1, 786576230
  %r2 = call i32 @kernel(ptr @cells, i32 -7, float -8.0)
  %bad2 = icmp ne i32 %r2, 1056964856
  %any2 = or i1 %bad1, %bad2
  %status = zext i1 %any2 to i32
  ret i32 %status
}
