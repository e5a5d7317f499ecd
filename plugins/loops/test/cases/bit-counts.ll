; Loops that count digits or ones become an intrinsic, unless they may not end or their word is read afterwards.
; passes: loop-idiom

; check @digits: llvm.ctlz
; run: @digits(0)
; run: @digits(1)
; run: @digits(2)
; run: @digits(8)
; run: @digits(1000)
; run: @digits(-1)
define i32 @digits(i32 %x) {
entry:
  br label %loop
loop:
  %v = phi i32 [ %x, %entry ], [ %next, %loop ]
  %n = phi i32 [ 7, %entry ], [ %more, %loop ]
  %next = lshr i32 %v, 1
  %more = add i32 %n, 3
  %c = icmp ne i32 %next, 0
  br i1 %c, label %loop, label %exit
exit:
  ret i32 %more
}

; check @digits_first: llvm.ctlz
; run: @digits_first(0)
; run: @digits_first(1)
; run: @digits_first(2)
; run: @digits_first(8)
; run: @digits_first(1000)
; run: @digits_first(-1)
define i32 @digits_first(i32 %x) {
entry:
  br label %loop
loop:
  %v = phi i32 [ %x, %entry ], [ %next, %loop ]
  %n = phi i32 [ 7, %entry ], [ %more, %loop ]
  %next = lshr i32 %v, 1
  %more = add i32 %n, 3
  %c = icmp eq i32 %v, 0
  br i1 %c, label %exit, label %loop
exit:
  %sum = add i32 %n, %v
  ret i32 %sum
}

; check @logarithm: llvm.ctlz
; run: @logarithm(0)
; run: @logarithm(1)
; run: @logarithm(2)
; run: @logarithm(8)
; run: @logarithm(1000)
; run: @logarithm(-1)
define i32 @logarithm(i32 %x) {
entry:
  br label %loop
loop:
  %v = phi i32 [ %x, %entry ], [ %next, %loop ]
  %n = phi i32 [ 7, %entry ], [ %more, %loop ]
  %next = lshr i32 %v, 1
  %more = add i32 %n, 3
  %c = icmp ugt i32 %next, 3
  br i1 %c, label %loop, label %exit
exit:
  ret i32 %more
}

; check @logarithm_first: llvm.ctlz
; run: @logarithm_first(0)
; run: @logarithm_first(1)
; run: @logarithm_first(2)
; run: @logarithm_first(8)
; run: @logarithm_first(1000)
; run: @logarithm_first(-1)
define i32 @logarithm_first(i32 %x) {
entry:
  br label %loop
loop:
  %v = phi i32 [ %x, %entry ], [ %next, %loop ]
  %n = phi i32 [ 7, %entry ], [ %more, %loop ]
  %next = lshr i32 %v, 1
  %more = add i32 %n, 3
  %c = icmp ult i32 %v, 2
  br i1 %c, label %exit, label %loop
exit:
  ret i32 %more
}

; check @signed: llvm.ctlz
; run: @signed(0)
; run: @signed(1)
; run: @signed(2)
; run: @signed(8)
; run: @signed(1000)
define i32 @signed(i32 %x) mustprogress {
entry:
  br label %loop
loop:
  %v = phi i32 [ %x, %entry ], [ %next, %loop ]
  %n = phi i32 [ 7, %entry ], [ %more, %loop ]
  %next = ashr i32 %v, 1
  %more = add i32 %n, 3
  %c = icmp ne i32 %next, 0
  br i1 %c, label %loop, label %exit
exit:
  ret i32 %more
}

; check @ones: llvm.ctpop
; run: @ones(0)
; run: @ones(1)
; run: @ones(2)
; run: @ones(8)
; run: @ones(1000)
; run: @ones(-1)
define i32 @ones(i32 %x) {
entry:
  br label %loop
loop:
  %v = phi i32 [ %x, %entry ], [ %next, %loop ]
  %n = phi i32 [ 7, %entry ], [ %more, %loop ]
  %less = add i32 %v, -1
  %next = and i32 %less, %v
  %more = add i32 %n, 3
  %c = icmp ne i32 %next, 0
  br i1 %c, label %loop, label %exit
exit:
  ret i32 %more
}

; check @ones_first: llvm.ctpop
; run: @ones_first(0)
; run: @ones_first(1)
; run: @ones_first(2)
; run: @ones_first(8)
; run: @ones_first(1000)
; run: @ones_first(-1)
define i32 @ones_first(i32 %x) {
entry:
  br label %loop
loop:
  %v = phi i32 [ %x, %entry ], [ %next, %loop ]
  %n = phi i32 [ 7, %entry ], [ %more, %loop ]
  %less = add i32 %v, -1
  %next = and i32 %less, %v
  %more = add i32 %n, 3
  %c = icmp ne i32 %v, 0
  br i1 %c, label %loop, label %exit
exit:
  ret i32 %more
}

; check-not @may_not_end: llvm.ct
define i32 @may_not_end(i32 %x) {
entry:
  br label %loop
loop:
  %v = phi i32 [ %x, %entry ], [ %next, %loop ]
  %n = phi i32 [ 7, %entry ], [ %more, %loop ]
  %next = ashr i32 %v, 1
  %more = add i32 %n, 3
  %c = icmp ne i32 %next, 0
  br i1 %c, label %loop, label %exit
exit:
  ret i32 %more
}

; check-not @word_is_read: llvm.ct
define i32 @word_is_read(i32 %x) {
entry:
  br label %loop
loop:
  %v = phi i32 [ %x, %entry ], [ %next, %loop ]
  %n = phi i32 [ 7, %entry ], [ %more, %loop ]
  %next = lshr i32 %v, 1
  %more = add i32 %n, 3
  %c = icmp ugt i32 %next, 3
  br i1 %c, label %loop, label %exit
exit:
  ret i32 %next
}

; check-not @odd_bound: llvm.ct
define i32 @odd_bound(i32 %x) {
entry:
  br label %loop
loop:
  %v = phi i32 [ %x, %entry ], [ %next, %loop ]
  %n = phi i32 [ 7, %entry ], [ %more, %loop ]
  %next = lshr i32 %v, 1
  %more = add i32 %n, 3
  %c = icmp ugt i32 %next, 4
  br i1 %c, label %loop, label %exit
exit:
  ret i32 %more
}

; check-not @ones_above: llvm.ct
define i32 @ones_above(i32 %x) {
entry:
  br label %loop
loop:
  %v = phi i32 [ %x, %entry ], [ %next, %loop ]
  %n = phi i32 [ 7, %entry ], [ %more, %loop ]
  %less = add i32 %v, -1
  %next = and i32 %less, %v
  %more = add i32 %n, 3
  %c = icmp ugt i32 %next, 3
  br i1 %c, label %loop, label %exit
exit:
  ret i32 %more
}
