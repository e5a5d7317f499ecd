; Without `reassoc`, the terms are computed in lanes and added one by one.
; passes: loop-vectorize<lanes=4>

@a = global [9 x float] [float 3.0, float 0x3E70000000000000, float 7.0, float 0xBE70000000000000, float 11.0, float -13.0, float 0.75, float 5.0, float 9.0]

; check @added: fdiv <4 x float>
; check-not @added: reassoc
; run: @added(@a, 9)
define float @added(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 1.0, %entry ], [ %more.sum, %loop ]
  %at = getelementptr float, ptr %p, i64 %i
  %x = load float, ptr %at
  %term = fdiv float 1.0, %x
  %more.sum = fadd float %term, %sum
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret float %more.sum
}

; check @subtracted: fdiv <4 x float>
; run: @subtracted(@a, 8)
define float @subtracted(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 1.0, %entry ], [ %more.sum, %loop ]
  %at = getelementptr float, ptr %p, i64 %i
  %x = load float, ptr %at
  %term = fdiv float 1.0, %x
  %more.sum = fsub float %sum, %term
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret float %more.sum
}

; check-not @alternating: x float>
define float @alternating(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 1.0, %entry ], [ %more.sum, %loop ]
  %at = getelementptr float, ptr %p, i64 %i
  %x = load float, ptr %at
  %term = fdiv float 1.0, %x
  %more.sum = fsub float %term, %sum
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret float %more.sum
}
