; Two counters start further apart than a signed number reaches, so the sum that joins them wraps.
; check-count @rising: 1 = phi
; run: @rising(-95) = 104
; check-count @falling: 1 = phi
; run: @falling(95) = 152

define i8 @rising(i8 %limit) {
entry:
  br label %loop
loop:
  %i = phi i8 [ -100, %entry ], [ %i.next, %loop ]
  %j = phi i8 [ 100, %entry ], [ %j.next, %loop ]
  %i.next = add nsw i8 %i, 1
  %j.next = add nsw i8 %j, 1
  %more = icmp slt i8 %i.next, %limit
  br i1 %more, label %loop, label %done
done:
  ret i8 %j
}

define i8 @falling(i8 %limit) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 100, %entry ], [ %i.next, %loop ]
  %j = phi i8 [ -100, %entry ], [ %j.next, %loop ]
  %i.next = add nsw i8 %i, -1
  %j.next = add nsw i8 %j, -1
  %more = icmp sgt i8 %i.next, %limit
  br i1 %more, label %loop, label %done
done:
  ret i8 %j
}
