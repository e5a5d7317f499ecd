; passes: simple-loop-unswitch

; check-not @invariant: switch
; run: @invariant(0, 6)
; run: @invariant(1, 6)
; run: @invariant(2, 6)
; run: @invariant(5, 6)
define i32 @invariant(i32 %mode, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %join ]
  %x = phi i32 [ 1, %entry ], [ %y, %join ]
  switch i32 %mode, label %other [ i32 0, label %triple
                                 i32 1, label %join
                                 i32 5, label %exit ]
triple:
  %tripled = mul i32 %x, 3
  br label %join
other:
  %added = add i32 %x, %i
  br label %join
join:
  %y = phi i32 [ %tripled, %triple ], [ %added, %other ], [ 9, %loop ]
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  %result = phi i32 [ %y, %join ], [ %i, %loop ]
  ret i32 %result
}

; check-count @varying: 1 switch
define i32 @varying(i32 %mode, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %join ]
  %x = phi i32 [ 1, %entry ], [ %y, %join ]
  switch i32 %i, label %other [ i32 0, label %triple
                                 i32 1, label %join
                                 i32 5, label %exit ]
triple:
  %tripled = mul i32 %x, 3
  br label %join
other:
  %added = add i32 %x, %i
  br label %join
join:
  %y = phi i32 [ %tripled, %triple ], [ %added, %other ], [ 9, %loop ]
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  %result = phi i32 [ %y, %join ], [ %i, %loop ]
  ret i32 %result
}
