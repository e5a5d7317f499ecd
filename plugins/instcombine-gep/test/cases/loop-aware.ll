; The default policy merges unless that moves work into a loop or onto its critical path.

; check-not @straight: ptr %row
define i32 @straight(ptr %p, i64 %i, i64 %j) {
  %row = getelementptr i32, ptr %p, i64 %i
  %cell = getelementptr i32, ptr %row, i64 %j
  %x = load i32, ptr %cell
  ret i32 %x
}

; check @constant_offset: ptr %row
define i32 @constant_offset(ptr %p, i64 %i, i64 %j) {
  %row = getelementptr i32, ptr %p, i64 %i
  %cell = getelementptr i32, ptr %row, i64 3
  %x = load i32, ptr %cell
  ret i32 %x
}

; The inner step could still be hoisted.
; check @hoistable: ptr %row
define void @hoistable(ptr %p, i64 %k, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %row = getelementptr i32, ptr %p, i64 %k
  %to = getelementptr inbounds i32, ptr %row, i64 %i
  store i32 0, ptr %to
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; check-not @varying: ptr %row
define void @varying(ptr %p, i64 %k, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %row = getelementptr i32, ptr %p, i64 %i
  %to = getelementptr i32, ptr %row, i64 %k
  store i32 0, ptr %to
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; Each index is loaded through the one before, and an add would lengthen that chain.
; check @chase: ptr %row
define i64 @chase(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %k = phi i64 [ 0, %entry ], [ %link, %loop ]
  %row = getelementptr i64, ptr %p, i64 %i
  %cell = getelementptr i64, ptr %row, i64 %k
  %link = load i64, ptr %cell
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i64 %link
}
