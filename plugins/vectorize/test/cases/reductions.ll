; Each lane gathers its own share.

@a = global [24 x i32] [i32 -29, i32 8, i32 45, i32 -19, i32 18, i32 55, i32 -9, i32 28, i32 -36, i32 1, i32 38, i32 -26, i32 11, i32 48, i32 -16, i32 21, i32 58, i32 -6, i32 31, i32 -33, i32 4, i32 41, i32 -23, i32 14]
@b = global [24 x i32] zeroinitializer
declare i32 @llvm.smax.i32(i32, i32)

; A share may overflow where the sum does not.
; check-not @sum: add nsw <4 x i32>
; check @sum: vector.reduce.add
; run: @sum(@a, 3) = 29
; run: @sum(@a, 21)
define i32 @sum(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %partial = phi i32 [ 5, %entry ], [ %result, %loop ]
  %from = getelementptr inbounds i32, ptr %p, i64 %i
  %x = load i32, ptr %from
  %result = add nsw i32 %partial, %x
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %result
}

; check @maximum: vector.reduce.smax
; run: @maximum(@a, 16)
define i32 @maximum(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %partial = phi i32 [ 5, %entry ], [ %result, %loop ]
  %from = getelementptr inbounds i32, ptr %p, i64 %i
  %x = load i32, ptr %from
  %result = call i32 @llvm.smax.i32(i32 %partial, i32 %x)
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %result
}

; check @positive: vector.reduce.add
; run: @positive(@a, 22)
define i32 @positive(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %partial = phi i32 [ 5, %entry ], [ %result, %loop ]
  %from = getelementptr inbounds i32, ptr %p, i64 %i
  %x = load i32, ptr %from
  %is = icmp sgt i32 %x, 0
  %sum = add i32 %partial, %x
  %result = select i1 %is, i32 %sum, i32 %partial
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %result
}

; check @reassociated: vector.reduce.fadd
; run: @reassociated(@a, 22)
define float @reassociated(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %partial = phi float [ 1.0, %entry ], [ %result, %loop ]
  %from = getelementptr inbounds i32, ptr %p, i64 %i
  %x = load i32, ptr %from
  %f = sitofp i32 %x to float
  %result = fadd reassoc float %partial, %f
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret float %result
}

; check-not @strict: phi <
; run: @strict(@a, 22)
define float @strict(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %partial = phi float [ 1.0, %entry ], [ %result, %loop ]
  %from = getelementptr inbounds i32, ptr %p, i64 %i
  %x = load i32, ptr %from
  %f = sitofp i32 %x to float
  %result = fadd float %partial, %f
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret float %result
}

; check-not @alternating: x i32>
define i32 @alternating(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %partial = phi i32 [ 5, %entry ], [ %result, %loop ]
  %from = getelementptr inbounds i32, ptr %p, i64 %i
  %x = load i32, ptr %from
  %result = sub i32 %x, %partial
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %result
}

; check-not @prefix_sums: x i32>
define i32 @prefix_sums(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %partial = phi i32 [ 5, %entry ], [ %result, %loop ]
  %from = getelementptr inbounds i32, ptr %p, i64 %i
  %x = load i32, ptr %from
  %result = add i32 %partial, %x
  store i32 %result, ptr %from
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %result
}
