; passes: loop-unroll
; Past 16 iterations the threshold is halved.

; check-count @sixteen: 16 = load
define i32 @sixteen(ptr %p, i32 %x) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ %x, %entry ], [ %e, %loop ]
  %cell = getelementptr i32, ptr %p, i64 %i
  %loaded = load i32, ptr %cell
  %a = mul i32 %sum, %loaded
  %b = lshr i32 %a, 3
  %c = xor i32 %b, %a
  %d = mul i32 %c, %x
  %f = lshr i32 %d, 5
  %e = xor i32 %f, %d
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 16
  br i1 %more, label %loop, label %done
done:
  ret i32 %e
}

; check-count @twenty_four: 1 = load
define i32 @twenty_four(ptr %p, i32 %x) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ %x, %entry ], [ %e, %loop ]
  %cell = getelementptr i32, ptr %p, i64 %i
  %loaded = load i32, ptr %cell
  %a = mul i32 %sum, %loaded
  %b = lshr i32 %a, 3
  %c = xor i32 %b, %a
  %d = mul i32 %c, %x
  %f = lshr i32 %d, 5
  %e = xor i32 %f, %d
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 24
  br i1 %more, label %loop, label %done
done:
  ret i32 %e
}
