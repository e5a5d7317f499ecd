; The index is computed in 16 bits. With the second width it wraps, and two iterations meet in one cell.
; check @f: polly.loop
; run: @f(40)
; run: @f(4097)

@cells = global [65536 x i8] zeroinitializer

define void @f(i16 %width) {
entry:
  br label %i.loop
i.loop:
  %i = phi i16 [ 0, %entry ], [ %i.next, %j.done ]
  br label %j.loop
j.loop:
  %j = phi i16 [ 0, %i.loop ], [ %j.next, %j.loop ]
  %skipped = mul i16 %j, %width
  %flat = add i16 %skipped, %i
  %index = zext i16 %flat to i64
  %cell = getelementptr i8, ptr @cells, i64 %index
  %old = load i8, ptr %cell
  %count = trunc i16 %j to i8
  %tripled = mul i8 %old, 3
  %new = add i8 %tripled, %count
  store i8 %new, ptr %cell
  %j.next = add nsw i16 %j, 1
  %j.more = icmp slt i16 %j.next, 19
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  %i.next = add nsw i16 %i, 1
  %i.more = icmp slt i16 %i.next, 19
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  ret void
}
