; As a front end writes it: every variable is in memory.
; sroa makes them SSA values.
@format = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)

define i32 @sum_of_squares(i32 %n) {
entry:
  %i = alloca i32
  %sum = alloca i32
  store i32 1, ptr %i
  store i32 0, ptr %sum
  br label %test
test:
  %current = load i32, ptr %i
  %more = icmp sle i32 %current, %n
  br i1 %more, label %body, label %done
body:
  %square = mul nsw i32 %current, %current
  %old = load i32, ptr %sum
  %new = add nsw i32 %old, %square
  store i32 %new, ptr %sum
  %next = add nsw i32 %current, 1
  store i32 %next, ptr %i
  br label %test
done:
  %result = load i32, ptr %sum
  ret i32 %result
}

define i32 @main() {
  %sum = call i32 @sum_of_squares(i32 10)
  call i32 (ptr, ...) @printf(ptr @format, i32 %sum)
  ret i32 0
}
