; A small loop does four iterations a trip. It has a remainder only if its count may not divide, even one that wraps.
; passes: loop-unroll<partial=true;threshold=10>
; check-count @divides: 4 mul i32
; check-count @remainder: 5 mul i32
; check-count @uncounted: 1 mul i32
; run: @divides()
; run: @remainder(1)
; run: @remainder(3)
; run: @remainder(4)
; run: @remainder(11)
; run: @remainder(0)

target datalayout = "e-p:64:64-i64:64-n8:16:32:64"

define i32 @divides() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %s = phi i32 [ 0, %entry ], [ %more, %loop ]
  %scaled = mul i32 %s, 31
  %more = add i32 %scaled, 7
  %next = add nsw i32 %i, 1
  %go = icmp slt i32 %next, 1000
  br i1 %go, label %loop, label %exit
exit:
  ret i32 %more
}

define i32 @remainder(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %s = phi i32 [ 0, %entry ], [ %more, %loop ]
  %scaled = mul i32 %s, 31
  %more = add i32 %scaled, 7
  %next = add i8 %i, 1
  %go = icmp ne i8 %next, %n
  br i1 %go, label %loop, label %exit
exit:
  ret i32 %more
}

define i32 @uncounted(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %s = phi i32 [ 0, %entry ], [ %more, %loop ]
  %scaled = mul i32 %s, 31
  %more = add i32 %scaled, 7
  %next = add nsw i32 %i, 1
  %go = icmp ne i32 %more, %n
  br i1 %go, label %loop, label %exit
exit:
  ret i32 %more
}
