; Each row has its own pointer. In the second run the rows overlap. Without `noalias`, the nest may overwrite the table.
; A table that is read only if the data say so may not be there.
; passes: polly-scop<process-unprofitable=true>
; check @f: polly.apart
; check-not @may_overwrite: polly
; check-not @on_data: polly.apart
; run: @main(20)
; run: @main(1)

@cells = global [400 x i32] zeroinitializer

define void @main(i64 %distance) {
entry:
  %rows = alloca [19 x ptr]
  br label %fill
fill:
  %r = phi i64 [ 0, %entry ], [ %r.next, %fill ]
  %start = mul i64 %r, %distance
  %row = getelementptr i32, ptr @cells, i64 %start
  %row.at = getelementptr ptr, ptr %rows, i64 %r
  store volatile ptr %row, ptr %row.at
  %r.next = add i64 %r, 1
  %r.more = icmp ult i64 %r.next, 19
  br i1 %r.more, label %fill, label %done
done:
  call void @on_data(ptr null)
  call void @f(ptr %rows)
  ret void
}

define void @f(ptr noalias %rows) {
entry:
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %j.done ]
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %i.loop ], [ %j.next, %j.loop ]
  %row.at = getelementptr ptr, ptr %rows, i64 %j
  %row = load ptr, ptr %row.at
  %cell = getelementptr i32, ptr %row, i64 %i
  %old = load i32, ptr %cell
  %count = trunc i64 %j to i32
  %tripled = mul i32 %old, 3
  %new = add i32 %tripled, %count
  store i32 %new, ptr %cell
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 19
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 19
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  ret void
}

define void @may_overwrite(ptr %rows) {
entry:
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %j.done ]
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %i.loop ], [ %j.next, %j.loop ]
  %row.at = getelementptr ptr, ptr %rows, i64 %j
  %row = load ptr, ptr %row.at
  %cell = getelementptr i32, ptr %row, i64 %i
  %old = load i32, ptr %cell
  %count = trunc i64 %j to i32
  %tripled = mul i32 %old, 3
  %new = add i32 %tripled, %count
  store i32 %new, ptr %cell
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 19
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 19
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  ret void
}

define void @on_data(ptr noalias %rows) {
entry:
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %j.done ]
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %i.loop ], [ %j.next, %next ]
  %flag.at = getelementptr i32, ptr @cells, i64 %i
  %flag = load i32, ptr %flag.at
  %is.set = icmp ne i32 %flag, 0
  br i1 %is.set, label %update, label %next
update:
  %row.at = getelementptr ptr, ptr %rows, i64 %j
  %row = load ptr, ptr %row.at
  %cell = getelementptr i32, ptr %row, i64 %i
  store i32 1, ptr %cell
  br label %next
next:
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 19
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 19
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  ret void
}
