; The second nest overwrites the vector that the first reads for every row. They are fused over a copy of it.
; check @f: alloca [8192 x i32]
; check-not @calls_itself: alloca
; run: @main(19)

@a = global [400 x i32] zeroinitializer
@x = global [20 x i32] [i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 18, i32 19, i32 20]
@y = global [20 x i32] zeroinitializer

define void @main(i64 %n) {
  call void @fill()
  call void @f(i64 %n)
  ret void
}

define void @fill() {
entry:
  br label %loop
loop:
  %n = phi i64 [ 0, %entry ], [ %next, %loop ]
  %cell = getelementptr i32, ptr @a, i64 %n
  %x = trunc i64 %n to i32
  store i32 %x, ptr %cell
  %next = add i64 %n, 1
  %more = icmp ult i64 %next, 400
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @f(i64 %n) {
entry:
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %j.done ]
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %i.loop ], [ %j.next, %j.loop ]
  %cell = getelementptr [20 x i32], ptr @a, i64 %i, i64 %j
  %to = getelementptr i32, ptr @y, i64 %i
  %from = getelementptr i32, ptr @x, i64 %j
  %entry.value = load i32, ptr %cell
  %factor = load i32, ptr %from
  %old = load i32, ptr %to
  %product = mul i32 %entry.value, %factor
  %new = add i32 %old, %product
  store i32 %new, ptr %to
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, %n
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 19
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  br label %second.i.loop
second.i.loop:
  %second.i = phi i64 [ 0, %i.done ], [ %second.i.next, %second.j.done ]
  br label %second.j.loop
second.j.loop:
  %second.j = phi i64 [ 0, %second.i.loop ], [ %second.j.next, %second.j.loop ]
  %second.cell = getelementptr [20 x i32], ptr @a, i64 %second.i, i64 %second.j
  %second.to = getelementptr i32, ptr @x, i64 %second.j
  %second.from = getelementptr i32, ptr @y, i64 %second.i
  %second.entry.value = load i32, ptr %second.cell
  %second.factor = load i32, ptr %second.from
  %second.old = load i32, ptr %second.to
  %second.product = mul i32 %second.entry.value, %second.factor
  %second.new = add i32 %second.old, %second.product
  store i32 %second.new, ptr %second.to
  %second.j.next = add nsw i64 %second.j, 1
  %second.j.more = icmp slt i64 %second.j.next, %n
  br i1 %second.j.more, label %second.j.loop, label %second.j.done
second.j.done:
  %second.i.next = add nsw i64 %second.i, 1
  %second.i.more = icmp slt i64 %second.i.next, 19
  br i1 %second.i.more, label %second.i.loop, label %second.i.done
second.i.done:
  ret void
}

define void @calls_itself(i64 %n) {
entry:
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %j.done ]
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %i.loop ], [ %j.next, %j.loop ]
  %cell = getelementptr [20 x i32], ptr @a, i64 %i, i64 %j
  %to = getelementptr i32, ptr @y, i64 %i
  %from = getelementptr i32, ptr @x, i64 %j
  %entry.value = load i32, ptr %cell
  %factor = load i32, ptr %from
  %old = load i32, ptr %to
  %product = mul i32 %entry.value, %factor
  %new = add i32 %old, %product
  store i32 %new, ptr %to
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, %n
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 19
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  br label %second.i.loop
second.i.loop:
  %second.i = phi i64 [ 0, %i.done ], [ %second.i.next, %second.j.done ]
  br label %second.j.loop
second.j.loop:
  %second.j = phi i64 [ 0, %second.i.loop ], [ %second.j.next, %second.j.loop ]
  %second.cell = getelementptr [20 x i32], ptr @a, i64 %second.i, i64 %second.j
  %second.to = getelementptr i32, ptr @x, i64 %second.j
  %second.from = getelementptr i32, ptr @y, i64 %second.i
  %second.entry.value = load i32, ptr %second.cell
  %second.factor = load i32, ptr %second.from
  %second.old = load i32, ptr %second.to
  %second.product = mul i32 %second.entry.value, %second.factor
  %second.new = add i32 %second.old, %second.product
  store i32 %second.new, ptr %second.to
  %second.j.next = add nsw i64 %second.j, 1
  %second.j.more = icmp slt i64 %second.j.next, %n
  br i1 %second.j.more, label %second.j.loop, label %second.j.done
second.j.done:
  %second.i.next = add nsw i64 %second.i, 1
  %second.i.more = icmp slt i64 %second.i.next, 19
  br i1 %second.i.more, label %second.i.loop, label %second.i.done
second.i.done:
  call void @calls_itself(i64 1)
  ret void
}
