; Two phis trade values on every trip. They are read at the same instant and must stay distinct.
; check-count @kernel: 2 = phi
; run: @main() = 0

@trail = global i32 0

define i1 @visit(i32 %x) noinline {
  %old = load i32, ptr @trail
  %shifted = mul i32 %old, 10
  %new = add i32 %shifted, %x
  store i32 %new, ptr @trail
  %more = icmp ult i32 %new, 10000
  ret i1 %more
}

define i32 @kernel(i32 %first, i32 %second) noinline {
entry:
  store i32 0, ptr @trail
  br label %loop
loop:
  %x = phi i32 [ %first, %entry ], [ %y, %loop ]
  %y = phi i32 [ %second, %entry ], [ %x, %loop ]
  %more = call i1 @visit(i32 %x)
  br i1 %more, label %loop, label %done
done:
  %t = load i32, ptr @trail
  %r = sub i32 %t, %y
  ret i32 %r
}

define i32 @main() {
  %r1 = call i32 @kernel(i32 1, i32 2)
  %bad1 = icmp ne i32 %r1, 12119
  %r2 = call i32 @kernel(i32 0, i32 7)
  %bad2 = icmp ne i32 %r2, 70707
  %any2 = or i1 %bad1, %bad2
  %status = zext i1 %any2 to i32
  ret i32 %status
}
