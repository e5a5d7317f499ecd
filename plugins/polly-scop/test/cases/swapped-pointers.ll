; Steps that swap two grids are tiled in pairs. A grid that is used only in the first step is not swapped.
; passes: polly-scop<tile-bytes=64>
; check @swaps: polly.loop
; check-not @once: steps.pair
; run: @swaps(@a, @b, 1)
; run: @swaps(@a, @b, 2)
; run: @swaps(@a, @b, 3)
; run: @swaps(@a, @b, 6)
; run: @swaps(@a, @a, 5)

@a = global [400 x i32] zeroinitializer
@b = global [400 x i32] zeroinitializer

define void @swaps(ptr %p, ptr %q, i64 %steps) {
entry:
  br label %t.loop
t.loop:
  %t = phi i64 [ 0, %entry ], [ %t.next, %i.done ]
  %from = phi ptr [ %p, %entry ], [ %to, %i.done ]
  %to = phi ptr [ %q, %entry ], [ %from, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %t.loop ], [ %i.next, %j.done ]
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %i.loop ], [ %j.next, %j.loop ]
  %row = getelementptr [20 x i32], ptr %from, i64 %i, i64 %j
  %above = load i32, ptr %row
  %below.at = getelementptr [20 x i32], ptr %row, i64 2, i64 1
  %below = load i32, ptr %below.at
  %step = trunc i64 %t to i32
  %tripled = mul i32 %above, 3
  %mixed = xor i32 %tripled, %below
  %new = add i32 %mixed, %step
  %corner = getelementptr [20 x i32], ptr %to, i64 %i, i64 %j
  %cell = getelementptr [20 x i32], ptr %corner, i64 1
  store i32 %new, ptr %cell
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 18
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 18
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  %t.next = add nsw i64 %t, 1
  %t.more = icmp slt i64 %t.next, %steps
  br i1 %t.more, label %t.loop, label %done
done:
  ret void
}

define void @once(ptr %p, ptr %q, i64 %steps) {
entry:
  br label %t.loop
t.loop:
  %t = phi i64 [ 0, %entry ], [ %t.next, %i.done ]
  %from = phi ptr [ %p, %entry ], [ %to, %i.done ]
  %to = phi ptr [ %q, %entry ], [ %q, %i.done ]
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %t.loop ], [ %i.next, %j.done ]
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %i.loop ], [ %j.next, %j.loop ]
  %row = getelementptr [20 x i32], ptr %from, i64 %i, i64 %j
  %above = load i32, ptr %row
  %below.at = getelementptr [20 x i32], ptr %row, i64 2, i64 1
  %below = load i32, ptr %below.at
  %step = trunc i64 %t to i32
  %tripled = mul i32 %above, 3
  %mixed = xor i32 %tripled, %below
  %new = add i32 %mixed, %step
  %corner = getelementptr [20 x i32], ptr %to, i64 %i, i64 %j
  %cell = getelementptr [20 x i32], ptr %corner, i64 1
  store i32 %new, ptr %cell
  %j.next = add nsw i64 %j, 1
  %j.more = icmp slt i64 %j.next, 18
  br i1 %j.more, label %j.loop, label %j.done
j.done:
  %i.next = add nsw i64 %i, 1
  %i.more = icmp slt i64 %i.next, 18
  br i1 %i.more, label %i.loop, label %i.done
i.done:
  %t.next = add nsw i64 %t, 1
  %t.more = icmp slt i64 %t.next, %steps
  br i1 %t.more, label %t.loop, label %done
done:
  ret void
}
