; The greatest of the lanes is the last mark only if marks never fall.
; passes: loop-vectorize<lanes=4>

@a = global [12 x i32] [i32 1, i32 2, i32 3, i32 4, i32 5, i32 -2, i32 -9, i32 8, i32 -1, i32 3, i32 4, i32 5]
@out = global i32 0

; check @last_index: @llvm.vector.reduce.smax
; run: @last_index(@a, 4)
; run: @last_index(@a, 12)
define i32 @last_index(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %found = phi i32 [ 100, %entry ], [ %now, %loop ]
  %at = getelementptr i32, ptr %p, i32 %i
  %x = load i32, ptr %at
  %is = icmp slt i32 %x, 0
  %now = select i1 %is, i32 %i, i32 %found
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %now
}

; check-not @last_value: x i32>
define i32 @last_value(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %found = phi i32 [ 100, %entry ], [ %now, %loop ]
  %at = getelementptr i32, ptr %p, i32 %i
  %x = load i32, ptr %at
  %is = icmp slt i32 %x, 0
  %now = select i1 %is, i32 %x, i32 %found
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %now
}

; check-not @blank_mark: x i32>
define i32 @blank_mark(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %found = phi i32 [ 100, %entry ], [ %now, %loop ]
  %at = getelementptr i32, ptr %p, i32 %i
  %x = load i32, ptr %at
  %is = icmp slt i32 %x, 0
  %now = select i1 %is, i32 -2147483648, i32 %found
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %now
}

; The scalar loop makes the last store, unless the loop may read it.
; check-not @stored: store <
; check @stored: vector.check
; run: @stored(@a, 12)
define i32 @stored(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %found = phi i32 [ 100, %entry ], [ %now, %loop ]
  %at = getelementptr i32, ptr %p, i32 %i
  %x = load i32, ptr %at
  %is = icmp slt i32 %x, 0
  %now = select i1 %is, i32 1, i32 %found
  store i32 %now, ptr @out
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %now
}
