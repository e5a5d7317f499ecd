; tailcallelim turns the recursion into a loop.
@format = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)

define i32 @gcd(i32 %a, i32 %b) {
entry:
  %finished = icmp eq i32 %b, 0
  br i1 %finished, label %done, label %again
again:
  %rest = urem i32 %a, %b
  %result = call i32 @gcd(i32 %b, i32 %rest)
  ret i32 %result
done:
  ret i32 %a
}

define i32 @main() {
  %divisor = call i32 @gcd(i32 1071, i32 462)
  call i32 (ptr, ...) @printf(ptr @format, i32 %divisor)
  ret i32 0
}
