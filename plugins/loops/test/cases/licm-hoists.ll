; Invariant arithmetic, certain divisions and unclobbered loads leave the loop; what is needed only after it sinks.
; passes: licm
; check @f: {{mul i32 %a, %a[^:]*br label %loop}}
; check @f: {{sdiv[^:]*br label %loop}}
; check @f: {{load i32[^:]*br label %loop}}
; check @f: {{exit:\s+%late = xor}}
; run: @f(3, 7, @in, @out)

@in = global i32 5
@out = global [4 x i32] zeroinitializer

define i32 @f(i32 %n, i32 %a, ptr noalias %p, ptr %q) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %square = mul i32 %a, %a
  %v = load i32, ptr %p
  %d = sdiv i32 %square, %v
  %at = getelementptr i32, ptr %q, i32 %i
  store i32 %d, ptr %at
  %late = xor i32 %i, %a
  %next = add nsw i32 %i, 1
  %go = icmp slt i32 %next, %n
  br i1 %go, label %loop, label %exit
exit:
  ret i32 %late
}
