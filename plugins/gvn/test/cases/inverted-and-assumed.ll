; A negated condition exchanges the arms of a select, and an assumption holds only after it.
; check @inverted: ret i32 0
; check @assumed: ret i32 12
; check @assumed: call void @use(i32 %x)
declare void @use(i32)

define i32 @inverted(i32 %a, i32 %b) {
  %less = icmp slt i32 %a, %b
  %not.less = icmp sle i32 %b, %a
  %x = select i1 %less, i32 %a, i32 %b
  %y = select i1 %not.less, i32 %b, i32 %a
  %r = sub i32 %x, %y
  ret i32 %r
}

define i32 @assumed(i32 %x) {
  %six = icmp eq i32 %x, 6
  call void @use(i32 %x)
  call void @llvm.assume(i1 %six)
  %r = add i32 %x, %x
  ret i32 %r
}
