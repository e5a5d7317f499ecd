; A first iteration that is special is peeled, unless the counter may come back to its start.
; passes: loop-unroll
; check-count @special: 2 store
; check @special: select i1 false
; check-count @may_wrap: 1 store
; run: @special(1)
; run: @special(4)
; run: @may_wrap(1)

@out = global i32 0

define void @special(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %first = icmp eq i32 %i, 0
  %v = select i1 %first, i32 9, i32 %i
  store i32 %v, ptr @out
  %next = add nsw i32 %i, 1
  %go = icmp slt i32 %next, %n
  br i1 %go, label %loop, label %exit
exit:
  ret void
}

define void @may_wrap(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %k = phi i32 [ -256, %entry ], [ %k.next, %loop ]
  %first = icmp eq i8 %i, 0
  %v = select i1 %first, i32 9, i32 %k
  store i32 %v, ptr @out
  %next = add i8 %i, 1
  %k.next = add nsw i32 %k, 1
  %go = icmp slt i32 %k.next, %n
  br i1 %go, label %loop, label %exit
exit:
  ret void
}
