; An invariant exit moves out as it is; another invariant branch copies the loop, on a frozen condition.
; passes: simple-loop-unswitch
; check @trivial: {{entry:\s+br i1 %c}}
; check-count @trivial: 1 add nsw
; check-count @copied: 2 add nsw
; check @copied: freeze i1 %c
; check-count @with_call: 1 add nsw
; run: @trivial(4, 1)
; run: @trivial(4, 0)
; run: @copied(4, 1)
; run: @copied(4, 0)

@out = global i32 9
declare void @g()

define i32 @trivial(i32 %n, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  br i1 %c, label %exit, label %latch
latch:
  store i32 %i, ptr @out
  %next = add nsw i32 %i, 1
  %go = icmp slt i32 %next, %n
  br i1 %go, label %loop, label %exit
exit:
  %last = phi i32 [ %i, %loop ], [ %next, %latch ]
  ret i32 %last
}

define i32 @copied(i32 %n, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  br i1 %c, label %then, label %latch
then:
  store i32 %i, ptr @out
  br label %latch
latch:
  %next = add nsw i32 %i, 1
  %go = icmp slt i32 %next, %n
  br i1 %go, label %loop, label %exit
exit:
  ret i32 %next
}

define void @with_call(i32 %n, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  br i1 %c, label %then, label %latch
then:
  call void @g()
  br label %latch
latch:
  %next = add nsw i32 %i, 1
  %go = icmp slt i32 %next, %n
  br i1 %go, label %loop, label %exit
exit:
  ret void
}
