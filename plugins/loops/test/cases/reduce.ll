; Without scaled addresses, a strided access gets a pointer of its own, and a pure count runs down to zero.
; passes: loop-reduce
; check @strided: phi ptr
; check-not @strided: {{loop:[^]*mul[^]*exit:}}
; check-count @strided: 1 phi
; check @count: {{icmp ne i64 %counter.next, 0}}
; check @uncounted: icmp ult i64
; run: @strided(3, @a)
; run: @count(3)
; run: @uncounted(7, 3)

target datalayout = "e-p:64:64-i64:64-n8:16:32:64"
@a = global [9 x i32] zeroinitializer

define void @strided(i64 %n, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %index = mul nsw i64 %i, 3
  %at = getelementptr i32, ptr %p, i64 %index
  store i32 1, ptr %at
  %next = add nsw i64 %i, 1
  %go = icmp slt i64 %next, %n
  br i1 %go, label %loop, label %exit
exit:
  ret void
}

define void @count(i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 1, ptr @a
  %next = add nsw i64 %i, 1
  %go = icmp slt i64 %next, %n
  br i1 %go, label %loop, label %exit
exit:
  ret void
}

define void @uncounted(i64 %n, i64 %by) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  store volatile i64 %i, ptr @a, align 4
  %next = add i64 %i, %by
  %go = icmp ult i64 %next, %n
  br i1 %go, label %loop, label %exit
exit:
  ret void
}
