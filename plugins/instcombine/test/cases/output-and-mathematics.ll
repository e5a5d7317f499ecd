; Formats that leave nothing to interpret, and mathematics that cannot set errno.
target datalayout = "e-i64:64"
@line = constant [4 x i8] c"hi\0A\00"
@string = constant [3 x i8] c"%s\00"
@character = constant [3 x i8] c"%c\00"
@percent = constant [5 x i8] c"1%%\0A\00"
@latin = constant [3 x i8] c"\E9\0A\00"
declare i32 @printf(ptr, ...)
declare i32 @fprintf(ptr, ptr, ...)
declare i32 @sprintf(ptr, ptr, ...)
declare ptr @strcat(ptr, ptr)
declare double @sin(double)
declare double @log(double)
declare double @pow(double, double)

; check-not @plain: printf
; check @plain: @puts(
; check @plain: @putchar(i32 %c)
; check @plain: @fputs(ptr %s, ptr %file)
; check @plain: @fwrite(ptr @line, i64 3, i64 1, ptr %file)
; check @plain: @strcpy(ptr %buffer, ptr %s)
define void @plain(ptr %file, ptr %s, ptr %buffer, i32 %c) {
  %1 = call i32 (ptr, ...) @printf(ptr @line)
  %2 = call i32 (ptr, ...) @printf(ptr @character, i32 %c)
  %3 = call i32 (ptr, ptr, ...) @fprintf(ptr %file, ptr @string, ptr %s)
  %4 = call i32 (ptr, ptr, ...) @fprintf(ptr %file, ptr @line)
  %5 = call i32 (ptr, ptr, ...) @sprintf(ptr %buffer, ptr @string, ptr %s)
  ret void
}

; check-count @interpreted: 5 @printf
define i32 @interpreted(ptr %s) {
  %1 = call i32 (ptr, ...) @printf(ptr @percent)
  %2 = call i32 (ptr, ...) @printf(ptr @latin)
  %3 = call i32 (ptr, ...) @printf(ptr @string, ptr %s)
  %4 = call i32 (ptr, ...) @printf(ptr @character, ptr %s)
  %count = call i32 (ptr, ...) @printf(ptr @line)
  ret i32 %count
}

; check @no_puts: @printf
define void @no_puts() "no-builtin-puts" {
  %1 = call i32 (ptr, ...) @printf(ptr @line)
  ret void
}

; check @appended: @strlen(ptr %s)
; check-not @appended: @strcat
define ptr @appended(ptr %s) {
  %r = call ptr @strcat(ptr %s, ptr @line)
  ret ptr %r
}

; check-not @harmless: call
define double @harmless(i32 %i, double %y) {
  %x = sitofp i32 %i to double
  %1 = call double @sin(double %x)
  %2 = call double @log(double 10.0)
  %r = call double @pow(double %y, double 2.0)
  ret double %r
}

; check-count @may_fail: 4 call
define void @may_fail(i32 %i, double %y) {
  %x = sitofp i32 %i to double
  %1 = call double @sin(double %y)
  %2 = call double @log(double %x)
  %3 = call double @log(double -1.0)
  %4 = call double @pow(double 10.0, double 400.0)
  ret void
}
