; passes: instcombine<final=true>
; check: xor i64 %a, %b
; check: add i64 %n, 3
; check: %total = add i64 {{%[\w.]+}}, %sum
; run: @f(5, 6, 4)
define i64 @f(i64 %a, i64 %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i64 [ 0, %entry ], [ %total, %loop ]
  %first = xor i64 %i, %a
  %mixed = xor i64 %first, %b
  ; The constant stays with the invariant, where it costs nothing in the loop.
  %base = add i64 %n, 3
  %index = add i64 %base, %i
  %square = mul i64 %index, %index
  %partial = add i64 %sum, %mixed
  %total = add i64 %partial, %square
  %next = add i64 %i, 1
  %again = icmp ult i64 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i64 %total
}
