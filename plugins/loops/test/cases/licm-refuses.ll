; Nothing that can trap passes its guard or a call that may not return, and no load passes a store that may alias.
; passes: licm
; check @guarded: {{loop:[^]*load i32[^]*exit:}}
; check @guarded: {{loop:[^]*udiv[^]*exit:}}
; check @after_call: {{loop:[^]*udiv[^]*exit:}}
; check @clobbered: {{loop:[^]*load i32[^]*exit:}}
; check @is_volatile: {{loop:[^]*load volatile[^]*exit:}}
; run: @guarded(3, 0, 0) = 0

declare void @leave_if(i32) memory(none)

define i32 @guarded(i32 %n, i32 %d, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %s = phi i32 [ 0, %entry ], [ %more, %latch ]
  %ok = icmp ne i32 %d, 0
  br i1 %ok, label %then, label %latch
then:
  %v = load i32, ptr %p
  %q = udiv i32 %n, %d
  %t = add i32 %v, %q
  br label %latch
latch:
  %more = phi i32 [ %t, %then ], [ %s, %loop ]
  %next = add nsw i32 %i, 1
  %go = icmp slt i32 %next, %n
  br i1 %go, label %loop, label %exit
exit:
  ret i32 %more
}

define i32 @after_call(i32 %n, i32 %d) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %s = phi i32 [ 0, %entry ], [ %more, %loop ]
  call void @leave_if(i32 %d)
  %q = udiv i32 100, %d
  %more = add i32 %s, %q
  %next = add nsw i32 %i, 1
  %go = icmp slt i32 %next, %n
  br i1 %go, label %loop, label %exit
exit:
  ret i32 %more
}

define void @clobbered(i32 %n, ptr %p, ptr %q) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %v = load i32, ptr %p
  %w = add i32 %v, 1
  %at = getelementptr i32, ptr %q, i32 %i
  store i32 %w, ptr %at
  %next = add nsw i32 %i, 1
  %go = icmp slt i32 %next, %n
  br i1 %go, label %loop, label %exit
exit:
  ret void
}

define void @is_volatile(i32 %n, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %v = load volatile i32, ptr %p
  %next = add nsw i32 %i, 1
  %go = icmp slt i32 %next, %n
  br i1 %go, label %loop, label %exit
exit:
  ret void
}
