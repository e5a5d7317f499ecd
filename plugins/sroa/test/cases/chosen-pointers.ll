; check-not: alloca
; check @guarded: br i1 %c
; run: @smaller(3, 2) = 2
; run: @guarded(1, 0) = 5
; run: @merged(0) = 2
; check-not @clamped: icmp eq
; run: @clamped(-3) = 0
; run: @clamped(4) = 4
; run: @clamped(30) = 9
define i32 @smaller(i32 %x, i32 %y) {
  %a = alloca i32
  %b = alloca i32
  store i32 %x, ptr %a
  store i32 %y, ptr %b
  %c = icmp slt i32 %x, %y
  %p = select i1 %c, ptr %a, ptr %b
  %r = load i32, ptr %p
  ret i32 %r
}
; The other pointer may be null, so it is loaded only when it is chosen.
define i32 @guarded(i1 %c, ptr %other) {
  %a = alloca i32
  store i32 5, ptr %a
  %p = select i1 %c, ptr %a, ptr %other
  %r = load i32, ptr %p
  ret i32 %r
}
define i32 @merged(i1 %c) {
entry:
  %a = alloca i32
  %b = alloca i32
  store i32 1, ptr %a
  store i32 2, ptr %b
  br i1 %c, label %join, label %other
other:
  br label %join
join:
  %p = phi ptr [ %a, %entry ], [ %b, %other ]
  %r = load i32, ptr %p
  ret i32 %r
}
; Selects of pointers become the same selects of values, which is what makes a minimum and a maximum of them.
define i32 @clamped(i32 %x) {
  %value = alloca i32
  %low = alloca i32
  %high = alloca i32
  store i32 %x, ptr %value
  store i32 0, ptr %low
  store i32 9, ptr %high
  %below = icmp slt i32 %x, 0
  %p = select i1 %below, ptr %low, ptr %value
  %raised = load i32, ptr %p
  %above = icmp sgt i32 %raised, 9
  %q = select i1 %above, ptr %high, ptr %p
  %r = load i32, ptr %q
  ret i32 %r
}
