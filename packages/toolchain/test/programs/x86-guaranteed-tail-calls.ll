; `tailcc` keeps its promise whatever the optimizer does around a call: each loop here is deeper than any stack.
%wide = type { i64, i64, i64, i64, i64 }
@left = internal global i32 3000000
@next = global ptr @indirect
declare void @exit(i32) noreturn

; The result is a constant, goes through memory, and the middle function is inlined.
define internal tailcc %wide @even(i32 %n) noinline {
  %done = icmp eq i32 %n, 0
  br i1 %done, label %end, label %more
more:
  %r = tail call tailcc %wide @middle(i32 %n)
  ret %wide %r
end:
  ret %wide { i64 1, i64 2, i64 3, i64 4, i64 5 }
}

define internal tailcc %wide @middle(i32 %n) alwaysinline {
  %slot = alloca i32
  store volatile i32 %n, ptr %slot
  %never = icmp slt i32 %n, 0
  br i1 %never, label %end, label %more
more:
  %r = tail call tailcc %wide @odd(i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, double 7.0, i32 %n)
  ret %wide %r
end:
  ret %wide zeroinitializer
}

define internal tailcc %wide @odd(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, double %g, i32 %n) noinline {
  %m = sub i32 %n, 1
  %r = tail call tailcc %wide @even(i32 %m)
  ret %wide %r
}

; One recursion could use an accumulator, which must not come after the other call.
define internal tailcc i32 @sum(i32 %n) noinline {
  switch i32 %n, label %jump [ i32 0, label %end
                               i32 1, label %add ]
end:
  ret i32 0
add:
  %inner = call tailcc i32 @sum(i32 0)
  %total = add i32 %inner, 9
  ret i32 %total
jump:
  %callee = load volatile ptr, ptr @next
  %r = tail call tailcc i32 %callee(i32 %n)
  ret i32 %r
}

define internal tailcc i32 @indirect(i32 %n) noinline {
  %m = sub i32 %n, 1
  %r = tail call tailcc i32 @sum(i32 %m)
  ret i32 %r
}

; These never return, so the optimizer may drop each `ret`.
define internal tailcc void @ping() noinline noreturn {
  %n = load volatile i32, ptr @left
  %done = icmp eq i32 %n, 0
  br i1 %done, label %end, label %more
more:
  tail call tailcc void @pong(i32 %n)
  ret void
end:
  call void @exit(i32 0)
  unreachable
}

define internal tailcc void @pong(i32 %n) noinline noreturn {
  %m = sub i32 %n, 1
  store volatile i32 %m, ptr @left
  tail call tailcc void @ping()
  ret void
}

define i32 @main() {
  %n = load volatile i32, ptr @left
  %wide = call tailcc %wide @even(i32 %n)
  %last = extractvalue %wide %wide, 4
  %sum = call tailcc i32 @sum(i32 %n)
  %first = icmp eq i64 %last, 5
  %second = icmp eq i32 %sum, 9
  %both = and i1 %first, %second
  br i1 %both, label %endless, label %wrong
endless:
  call tailcc void @ping()
  br label %wrong
wrong:
  ret i32 1
}
