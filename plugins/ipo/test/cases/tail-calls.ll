; passes: tailcallelim
; check-not @factorial: call
; check @forwards: tail call
; check-not @lends: tail call
; run: @factorial(5) = 120
; run: @swaps(3, 1, 2) = 2
declare i32 @other(ptr)
define i32 @factorial(i32 %n) {
entry:
  %last = icmp ule i32 %n, 1
  br i1 %last, label %exit, label %more
more:
  %less = add i32 %n, -1
  %rest = call i32 @factorial(i32 %less)
  %product = mul nsw i32 %n, %rest
  br label %exit
exit:
  %r = phi i32 [ 1, %entry ], [ %product, %more ]
  ret i32 %r
}
define i32 @swaps(i32 %n, i32 %a, i32 %b) {
  %last = icmp eq i32 %n, 0
  br i1 %last, label %exit, label %more
more:
  %less = add i32 %n, -1
  %r = call i32 @swaps(i32 %less, i32 %b, i32 %a)
  ret i32 %r
exit:
  ret i32 %a
}
define i32 @forwards(ptr %p) {
  %r = call i32 @other(ptr %p)
  ret i32 %r
}
define i32 @lends() {
  %a = alloca i32
  %r = call i32 @other(ptr %a)
  ret i32 %r
}
