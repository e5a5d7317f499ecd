; A musttail call in a variadic function hands on the unnamed arguments, even after a call that destroys their registers.
@format = private constant [12 x i8] c"%d %g %d %g\00"
@expected = private constant [13 x i8] c"1 2.5 3 -4.5\00"
@noise = private constant [6 x i8] c"%g %d\00"
@buffer = internal global [64 x i8] zeroinitializer

declare i32 @sprintf(ptr, ptr, ...)
declare i32 @strcmp(ptr, ptr)

define i32 @thunk(ptr %before, ptr %format, ...) noinline "thunk" {
  call i32 (ptr, ptr, ...) @sprintf(ptr %before, ptr @noise, double 9.0, i32 9)
  %buffer = getelementptr i8, ptr %before, i32 16
  %length = musttail call i32 (ptr, ptr, ...) @sprintf(ptr %buffer, ptr %format, ...)
  ret i32 %length
}

define i32 @main() {
  call i32 (ptr, ptr, ...) @thunk(ptr @buffer, ptr @format, i32 1, double 2.5, i32 3, double -4.5)
  %order = call i32 @strcmp(ptr getelementptr (i8, ptr @buffer, i32 16), ptr @expected)
  ret i32 %order
}
