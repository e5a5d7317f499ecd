; The cycle has two entries until the dead edge goes, and `test` then heads it. What that block found in one turn says
; nothing of the next.
; run: @f(1, 1) = 1
; run: @f(7, 1) = 7
@cell = global i32 7
define i32 @f(i32 %x, i1 %tests) {
entry:
  %is_large = icmp sgt i32 %x, 9
  br i1 %tests, label %test, label %leave
test:
  %seen = load i32, ptr @cell
  %differs = icmp ne i32 %x, %seen
  br i1 %differs, label %between, label %leave
between:
  br label %again
again:
  store i32 1, ptr @cell
  br label %test
leave:
  br i1 false, label %again, label %done
done:
  %r = select i1 %is_large, i32 0, i32 %x
  ret i32 %r
}
