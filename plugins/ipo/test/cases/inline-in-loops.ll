; A function with many uses is inlined in a loop that makes few calls, but not in one that makes many, nor after a loop.
; passes: inline<threshold=24;common-threshold=0>
; check-count @crowded: 12 call i32 @power
; check-count @tight: 1 call i32 @power
; run: @tight(1, 3) = 1
define i32 @power(i32 %v0) {
  %v1 = mul i32 %v0, %v0
  %v2 = mul i32 %v1, %v0
  %v3 = mul i32 %v2, %v0
  %v4 = mul i32 %v3, %v0
  %v5 = mul i32 %v4, %v0
  %v6 = mul i32 %v5, %v0
  %v7 = mul i32 %v6, %v0
  %v8 = mul i32 %v7, %v0
  %v9 = mul i32 %v8, %v0
  %v10 = mul i32 %v9, %v0
  %v11 = mul i32 %v10, %v0
  %v12 = mul i32 %v11, %v0
  %v13 = mul i32 %v12, %v0
  %v14 = mul i32 %v13, %v0
  ret i32 %v14
}
define i32 @crowded(i32 %x) {
entry:
  br label %loop
loop:
  %c0 = phi i32 [ %x, %entry ], [ %c12, %loop ]
  %c1 = call i32 @power(i32 %c0)
  %c2 = call i32 @power(i32 %c1)
  %c3 = call i32 @power(i32 %c2)
  %c4 = call i32 @power(i32 %c3)
  %c5 = call i32 @power(i32 %c4)
  %c6 = call i32 @power(i32 %c5)
  %c7 = call i32 @power(i32 %c6)
  %c8 = call i32 @power(i32 %c7)
  %c9 = call i32 @power(i32 %c8)
  %c10 = call i32 @power(i32 %c9)
  %c11 = call i32 @power(i32 %c10)
  %c12 = call i32 @power(i32 %c11)
  %done = icmp eq i32 %c12, 0
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %c0
}
define i32 @tight(i32 %x, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %j, %body ]
  %a = phi i32 [ %x, %entry ], [ %b, %body ]
  %done = icmp eq i32 %i, %n
  br i1 %done, label %exit, label %body
exit:
  %r = call i32 @power(i32 %a)
  ret i32 %r
body:
  %b = call i32 @power(i32 %a)
  %j = add i32 %i, 1
  br label %loop
}
