; A location lives in a register across the loop, unless its store may not happen or someone may look.
; passes: licm
; check-not @always: {{loop:[^]*(load|store)[^]*exit:}}
; check @always: {{exit:\s+store}}
; check @rarely: {{loop:[^]*store[^]*exit:}}
; check-not @rarely: {{loop:[^]*load[^]*exit:}}
; check @watched: {{loop:[^]*store[^]*exit:}}
; check @unwinds: {{loop:[^]*store[^]*exit:}}
; run: @always(5, @total)
; run: @rarely(5, @total)
; run: @rarely(2, @frozen)

@total = global i32 1
@frozen = constant i32 1
declare void @look() nounwind willreturn memory(read)
declare void @throws() memory(none)

define void @always(i32 %n, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %v = load i32, ptr %p
  %w = add i32 %v, %i
  store i32 %w, ptr %p
  %next = add nsw i32 %i, 1
  %go = icmp slt i32 %next, %n
  br i1 %go, label %loop, label %exit
exit:
  ret void
}

define void @rarely(i32 %n, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %v = load i32, ptr %p
  %big = icmp sgt i32 %i, %v
  br i1 %big, label %then, label %latch
then:
  store i32 %i, ptr %p
  br label %latch
latch:
  %next = add nsw i32 %i, 1
  %go = icmp slt i32 %next, %n
  br i1 %go, label %loop, label %exit
exit:
  ret void
}

define void @watched(i32 %n, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %v = load i32, ptr %p
  %w = add i32 %v, %i
  store i32 %w, ptr %p
  call void @look()
  %next = add nsw i32 %i, 1
  %go = icmp slt i32 %next, %n
  br i1 %go, label %loop, label %exit
exit:
  ret void
}

define void @unwinds(i32 %n, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %v = load i32, ptr %p
  %w = add i32 %v, %i
  store i32 %w, ptr %p
  call void @throws()
  %next = add nsw i32 %i, 1
  %go = icmp slt i32 %next, %n
  br i1 %go, label %loop, label %exit
exit:
  ret void
}
