; The second nest can trail the first if it reads the next row, but not if it begins with the last.
; check @next_row: polly.loop
; check-not @last_row_first: polly
; run: @next_row(19)
; run: @next_row(1)
; run: @last_row_first(19)

@a = global [20 x [20 x i32]] zeroinitializer
@b = global [20 x [20 x i32]] zeroinitializer

define void @next_row(i64 %n) {
entry:
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %j.done ]
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %i.loop ], [ %j.next, %j.loop ]
  %cell = getelementptr [20 x i32], ptr @a, i64 %i, i64 %j
  %old = load i32, ptr %cell
  %count = trunc i64 %i to i32
  %tripled = mul i32 %old, 3
  %new = add i32 %tripled, %count
  store i32 %new, ptr %cell
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 19
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, %n
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  br label %second.i.loop
second.i.loop:
  %second.i = phi i64 [ 0, %i.done ], [ %second.i.next, %second.j.done ]
  br label %second.j.loop
second.j.loop:
  %second.j = phi i64 [ 0, %second.i.loop ], [ %second.j.next, %second.j.loop ]
  %row = add i64 %second.i, 1
  %source = getelementptr [20 x i32], ptr @a, i64 %row, i64 %second.j
  %target = getelementptr [20 x i32], ptr @b, i64 %second.i, i64 %second.j
  %value = load i32, ptr %source
  store i32 %value, ptr %target
  %second.j.next = add nsw i64 %second.j, 1
  %second.j.more = icmp slt i64 %second.j.next, 19
  br i1 %second.j.more, label %second.j.loop, label %second.j.done
second.j.done:
  %second.i.next = add nsw i64 %second.i, 1
  %second.i.more = icmp slt i64 %second.i.next, %n
  br i1 %second.i.more, label %second.i.loop, label %second.i.done
second.i.done:
  ret void
}

define void @last_row_first(i64 %n) {
entry:
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %j.done ]
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %i.loop ], [ %j.next, %j.loop ]
  %cell = getelementptr [20 x i32], ptr @a, i64 %i, i64 %j
  %old = load i32, ptr %cell
  %count = trunc i64 %i to i32
  %tripled = mul i32 %old, 3
  %new = add i32 %tripled, %count
  store i32 %new, ptr %cell
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 19
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, %n
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  br label %second.i.loop
second.i.loop:
  %second.i = phi i64 [ 0, %i.done ], [ %second.i.next, %second.j.done ]
  br label %second.j.loop
second.j.loop:
  %second.j = phi i64 [ 0, %second.i.loop ], [ %second.j.next, %second.j.loop ]
  %row = sub i64 %n, %second.i
  %source = getelementptr [20 x i32], ptr @a, i64 %row, i64 %second.j
  %target = getelementptr [20 x i32], ptr @b, i64 %second.i, i64 %second.j
  %value = load i32, ptr %source
  store i32 %value, ptr %target
  %second.j.next = add nsw i64 %second.j, 1
  %second.j.more = icmp slt i64 %second.j.next, 19
  br i1 %second.j.more, label %second.j.loop, label %second.j.done
second.j.done:
  %second.i.next = add nsw i64 %second.i, 1
  %second.i.more = icmp slt i64 %second.i.next, %n
  br i1 %second.i.more, label %second.i.loop, label %second.i.done
second.i.done:
  ret void
}
