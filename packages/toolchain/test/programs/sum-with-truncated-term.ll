; A term that is truncated and extended again is a carry only if it has one bit.
define i32 @sum(i32 %x, i32 %y, i16 %bits) noinline {
  %narrow = trunc i32 %y to i16
  %term = zext i16 %narrow to i32
  %partial = add i32 %x, %term
  %zeros = call i16 @llvm.cttz.i16(i16 %bits, i1 false)
  %count = zext i16 %zeros to i32
  %r = add i32 %partial, %count
  ret i32 %r
}

define i32 @main() {
  %r = call i32 @sum(i32 100, i32 65542, i16 64)
  %wrong = icmp ne i32 %r, 112
  %status = zext i1 %wrong to i32
  ret i32 %status
}
