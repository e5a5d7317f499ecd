; The width and the base are loaded in each iteration. In the second run the nest overwrites the width, and in the
; last nothing may be loaded.
; check @f: polly.loop
; check-not @on_data: polly
; run: @main(@width, 19)
; run: @main(@cells, 19)
; run: @without_matrix()

@cells = global [900 x i32] zeroinitializer
@data = global ptr @cells
@width = global i64 0

define void @main(ptr %width.at, i64 %n) {
  store i64 20, ptr %width.at
  call void @f(ptr %width.at, ptr @data, i64 %n)
  ret void
}

define void @without_matrix() {
  call void @f(ptr null, ptr null, i64 0)
  call void @on_data(ptr null, ptr null)
  ret void
}

define void @f(ptr %width.at, ptr %data.at, i64 %n) {
entry:
  %any = icmp sgt i64 %n, 0
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %j.done ]
  br i1 %any, label %j.loop, label %j.done
j.loop:
  %j = phi i64 [ 0, %i.loop ], [ %j.next, %j.loop ]
  %stored = load i64, ptr %width.at
  %width = and i64 %stored, 31
  %data = load ptr, ptr %data.at
  %skipped = mul i64 %j, %width
  %index = add i64 %skipped, %i
  %cell = getelementptr i32, ptr %data, i64 %index
  %old = load i32, ptr %cell
  %count = trunc i64 %i to i32
  %tripled = mul i32 %old, 3
  %new = add i32 %tripled, %count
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

define void @on_data(ptr %width.at, ptr %data.at) {
entry:
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %j.done ]
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %i.loop ], [ %j.next, %next ]
  %flag.at = getelementptr i32, ptr @cells, i64 %j
  %flag = load i32, ptr %flag.at
  %is.set = icmp ne i32 %flag, 0
  br i1 %is.set, label %update, label %next
update:
  %width = load i64, ptr %width.at
  %data = load ptr, ptr %data.at
  %skipped = mul i64 %j, %width
  %index = add i64 %skipped, %i
  %cell = getelementptr i32, ptr %data, i64 %index
  %old = load i32, ptr %cell
  %count = trunc i64 %i to i32
  %tripled = mul i32 %old, 3
  %new = add i32 %tripled, %count
  store i32 %new, ptr %cell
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
