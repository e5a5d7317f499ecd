; Calls that touch no memory merge across a store. Calls that read memory merge only when no store
; lies between them.
; check-count @kernel: 3 = call
; run: @main() = 0

@bias = global i32 1

define i32 @square(i32 %x) noinline nounwind willreturn memory(none) {
  %r = mul i32 %x, %x
  ret i32 %r
}

define i32 @biased(i32 %x) noinline nounwind willreturn memory(read) {
  %b = load i32, ptr @bias
  %r = add i32 %x, %b
  ret i32 %r
}

define i32 @kernel(i32 %x) noinline {
  %s1 = call i32 @square(i32 %x)
  %b1 = call i32 @biased(i32 %s1)
  %b2 = call i32 @biased(i32 %s1)
  store i32 %b2, ptr @bias
  %s2 = call i32 @square(i32 %x)
  %b3 = call i32 @biased(i32 %s2)
  %r = mul i32 %b1, %b3
  ret i32 %r
}

define i32 @main() {
  %r1 = call i32 @kernel(i32 3)
  %bad1 = icmp ne i32 %r1, 190
  %r2 = call i32 @kernel(i32 -5)
  %bad2 = icmp ne i32 %r2, 2100
  %any2 = or i1 %bad1, %bad2
  %status = zext i1 %any2 to i32
  ret i32 %status
}
