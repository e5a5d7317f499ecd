; Dense fills and copies become calls, unless they overlap, leave gaps, or are the library's own.
; passes: loop-idiom,loop-deletion
; check @fill: llvm.memset
; check-not @fill: phi
; check @backwards: llvm.memset
; check-not @to_pointer: phi
; run: @to_pointer(@a, 5) = 5
; check @copy: llvm.memcpy
; check-not @may_overlap: llvm.mem
; check-not @gaps: llvm.mem
; check-not @pattern: llvm.mem
; check-not @memset: llvm.mem
; run: @fill(3, @a)
; run: @fill(0, @a)
; run: @backwards(2, @a)
; run: @copy(3, @a, @b)

target datalayout = "e-p:64:64-i64:64-n8:16:32:64"
@a = global [4 x i32] [i32 1, i32 2, i32 3, i32 4]
@b = global [4 x i32] [i32 5, i32 6, i32 7, i32 8]

define void @fill(i64 %n, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %to = getelementptr i32, ptr %p, i64 %i
  store i32 -1, ptr %to
  %next = add nsw i64 %i, 1
  %go = icmp slt i64 %next, %n
  br i1 %go, label %loop, label %exit
exit:
  ret void
}

define void @backwards(i64 %n, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ %n, %entry ], [ %next, %loop ]
  %to = getelementptr i32, ptr %p, i64 %i
  store i32 0, ptr %to
  %next = add nsw i64 %i, -1
  %go = icmp sgt i64 %next, 0
  br i1 %go, label %loop, label %exit
exit:
  ret void
}

define void @copy(i64 %n, ptr noalias %p, ptr %q) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %to = getelementptr i32, ptr %p, i64 %i
  %from = getelementptr i32, ptr %q, i64 %i
  %v = load i32, ptr %from
  store i32 %v, ptr %to
  %next = add nsw i64 %i, 1
  %go = icmp slt i64 %next, %n
  br i1 %go, label %loop, label %exit
exit:
  ret void
}

define void @may_overlap(i64 %n, ptr %p, ptr %q) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %to = getelementptr i32, ptr %p, i64 %i
  %from = getelementptr i32, ptr %q, i64 %i
  %v = load i32, ptr %from
  store i32 %v, ptr %to
  %next = add nsw i64 %i, 1
  %go = icmp slt i64 %next, %n
  br i1 %go, label %loop, label %exit
exit:
  ret void
}

define void @gaps(i64 %n, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %to = getelementptr i64, ptr %p, i64 %i
  store i32 0, ptr %to
  %next = add nsw i64 %i, 1
  %go = icmp slt i64 %next, %n
  br i1 %go, label %loop, label %exit
exit:
  ret void
}

define void @pattern(i64 %n, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %to = getelementptr i32, ptr %p, i64 %i
  store i32 1, ptr %to
  %next = add nsw i64 %i, 1
  %go = icmp slt i64 %next, %n
  br i1 %go, label %loop, label %exit
exit:
  ret void
}

define void @memset(i64 %n, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %to = getelementptr i8, ptr %p, i64 %i
  store i8 0, ptr %to
  %next = add nsw i64 %i, 1
  %go = icmp slt i64 %next, %n
  br i1 %go, label %loop, label %exit
exit:
  ret void
}

define i64 @to_pointer(ptr %p, i64 %n) {
entry:
  %end = getelementptr i8, ptr %p, i64 %n
  br label %loop
loop:
  %at = phi ptr [ %end, %entry ], [ %next, %loop ]
  %count = phi i64 [ 0, %entry ], [ %more, %loop ]
  %next = getelementptr i8, ptr %at, i64 -1
  store i8 48, ptr %next
  %more = add i64 %count, 1
  %go = icmp ne ptr %next, %p
  br i1 %go, label %loop, label %exit
exit:
  store i8 1, ptr %next
  ret i64 %more
}
