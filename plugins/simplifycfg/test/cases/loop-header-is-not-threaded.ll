; check-count: 1 store
; run: @f(3) = 3
@count = global i32 0
define i32 @f(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  store i32 %i, ptr @count
  %first = icmp eq i32 %i, 0
  br i1 %first, label %body, label %test
test:
  %old = load volatile i32, ptr @count
  %done = icmp eq i32 %old, %n
  br i1 %done, label %exit, label %body
body:
  %next = add i32 %i, 1
  br label %loop
exit:
  ret i32 %i
}
