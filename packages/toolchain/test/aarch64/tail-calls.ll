; Tail calls with arguments on the stack. Each chain is far deeper than the stack.
declare void @llvm.va_start(ptr)

define tailcc i64 @few(i64 %n, i64 %sum) noinline {
  %done = icmp eq i64 %n, 0
  br i1 %done, label %exit, label %more
exit:
  ret i64 %sum
more:
  %r = musttail call tailcc i64 @many(i64 %n, i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 %sum, i8 2, i128 3)
  ret i64 %r
}

define tailcc i64 @many(i64 %n, i64, i64, i64, i64, i64, i64, i64 %seven, i64 %sum, i8 %two, i128 %three) noinline {
  %cell = alloca i64
  store volatile i64 %sum, ptr %cell
  %same = call tailcc i64 @ninth(i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 %seven)
  %old = load volatile i64, ptr %cell
  %a = zext i8 %two to i64
  %b = trunc i128 %three to i64
  %c = mul i64 %a, %b
  %d = sub i64 %same, %c
  %next = add i64 %old, %d
  %m = sub i64 %n, 1
  %r = tail call tailcc i64 @few(i64 %m, i64 %next)
  ret i64 %r
}

define tailcc i64 @ninth(i64, i64, i64, i64, i64, i64, i64, i64, i64 %x) noinline {
  ret i64 %x
}

define i64 @swap(i64 %n, i64, i64, i64, i64, i64, i64, i64, i64 %a, i64 %b) noinline {
  %done = icmp eq i64 %n, 0
  br i1 %done, label %exit, label %more
exit:
  %difference = sub i64 %a, %b
  ret i64 %difference
more:
  %m = sub i64 %n, 1
  %r = musttail call i64 @swap(i64 %m, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 %b, i64 %a)
  ret i64 %r
}

define void @disturb() noinline {
  call void asm sideeffect "mov x1, #0; mov x8, #0; movi v0.2d, #0", "~{x1},~{x8},~{v0}"()
  ret void
}

define i64 @thunk(i64 %x, ...) noinline {
  call void @disturb()
  %y = add i64 %x, 1
  %r = musttail call i64 (i64, ...) @total(i64 %y, ...)
  ret i64 %r
}

define i64 @total(i64 %x, ...) noinline {
  %list = alloca [4 x i64]
  call void @llvm.va_start(ptr %list)
  %a = va_arg ptr %list, i64
  %f = va_arg ptr %list, double
  %b = fptosi double %f to i64
  %c = add i64 %a, %b
  %r = add i64 %c, %x
  ret i64 %r
}

define i32 @main() {
  %counted = call tailcc i64 @few(i64 1000000, i64 0)
  %swapped = call i64 @swap(i64 1000001, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 3, i64 10)
  %summed = call i64 (i64, ...) @thunk(i64 1, i64 20, double 300.0)
  %a = add i64 %counted, %swapped
  %b = add i64 %a, %summed
  %wrong = icmp ne i64 %b, 1000329
  %status = zext i1 %wrong to i32
  ret i32 %status
}
