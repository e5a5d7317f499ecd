; A callee's only exit runs into the code after the call, unless the arguments rule it out. An invoke of one block that
; cannot throw needs no landing pad.
; passes: always-inline
; check-not @straight: invoke
; check-not @never: ret i32 7
; run: @joined(1) = 11
; run: @joined(0) = 21
; run: @straight(4) = 5
declare i32 @personality(...)

define internal i32 @choose(i1 %c) alwaysinline {
  br i1 %c, label %yes, label %exit
yes:
  br label %exit
exit:
  %r = phi i32 [ 10, %yes ], [ 20, %0 ]
  %s = add i32 %r, 1
  ret i32 %s
}
define i32 @joined(i32 %x) {
  %c = icmp ne i32 %x, 0
  %r = call i32 @choose(i1 %c)
  ret i32 %r
}
define internal i32 @seven(i1 %c) alwaysinline {
  br i1 %c, label %exit, label %fail
exit:
  ret i32 7
fail:
  unreachable
}
define i32 @never() {
  %r = call i32 @seven(i1 false)
  ret i32 %r
}
define internal i32 @next(i32 %x) alwaysinline {
  %r = add i32 %x, 1
  ret i32 %r
}
define i32 @straight(i32 %x) personality ptr @personality {
entry:
  %r = invoke i32 @next(i32 %x) to label %done unwind label %pad
done:
  %v = phi i32 [ %r, %entry ]
  ret i32 %v
pad:
  %w = phi i32 [ %x, %entry ]
  %e = landingpad { ptr, i32 } cleanup
  ret i32 %w
}
