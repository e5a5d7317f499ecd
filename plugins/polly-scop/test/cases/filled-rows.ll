; A fill with zeros is modelled as a loop, and is a call again in the original nest.
; passes: polly-scop<process-unprofitable=true>
; check-count @zeros: 1 @llvm.memset
; check @zeros: %i = phi i64 [ 0, %polly.original ]
; check-not @zeros: row.loop
; check-count @ones: 1 @llvm.memset
; check @ones: %i = phi i64 [ 0, %entry ]
; run: @ones(19)
; run: @zeros(19)
; run: @zeros(0)

@a = global [20 x [20 x i32]] zeroinitializer
@b = global [20 x [20 x i32]] zeroinitializer

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

define void @zeros(i64 %n) {
entry:
  %length = shl i64 %n, 2
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %j.done ]
  %row = getelementptr [20 x i32], ptr @a, i64 %i
  call void @llvm.memset.p0.i64(ptr %row, i8 0, i64 %length, i1 false)
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %i.loop ], [ %j.next, %j.loop ]
  %cell = getelementptr [20 x i32], ptr @a, i64 %i, i64 %j
  %from = getelementptr [20 x i32], ptr @b, i64 %j, i64 %i
  %old = load i32, ptr %cell
  %added = load i32, ptr %from
  %new = add i32 %old, %added
  store i32 %new, ptr %cell
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, %n
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 19
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  ret void
}

define void @ones(i64 %n) {
entry:
  %length = shl i64 %n, 2
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %j.done ]
  %row = getelementptr [20 x i32], ptr @a, i64 %i
  call void @llvm.memset.p0.i64(ptr %row, i8 1, i64 %length, i1 false)
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %i.loop ], [ %j.next, %j.loop ]
  %cell = getelementptr [20 x i32], ptr @a, i64 %i, i64 %j
  %from = getelementptr [20 x i32], ptr @b, i64 %j, i64 %i
  %old = load i32, ptr %cell
  %added = load i32, ptr %from
  %new = add i32 %old, %added
  store i32 %new, ptr %cell
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, %n
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 19
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  ret void
}
