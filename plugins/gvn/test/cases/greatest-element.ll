; passes: gvn<carry=false>
; check @greatest: phi i32
; check-not @overwritten: phi i32
; run: @greatest() = 9
; run: @overwritten() = 1
@values = global [4 x i32] [i32 3, i32 9, i32 1, i32 5]
define i32 @greatest() {
entry:
  br label %loop
loop:
  %best = phi ptr [ @values, %entry ], [ %chosen, %loop ]
  %i = phi i64 [ 1, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr @values, i64 %i
  %old = load i32, ptr %best
  %new = load i32, ptr %at
  %is_greater = icmp slt i32 %old, %new
  %chosen = select i1 %is_greater, ptr %at, ptr %best
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, 4
  br i1 %more, label %loop, label %done
done:
  ret i32 %old
}
; The store may change the greatest so far.
define i32 @overwritten() {
entry:
  br label %loop
loop:
  %best = phi ptr [ @values, %entry ], [ %chosen, %loop ]
  %i = phi i64 [ 1, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr @values, i64 %i
  %old = load i32, ptr %best
  %new = load i32, ptr %at
  store i32 0, ptr getelementptr (i32, ptr @values, i64 1)
  %is_greater = icmp slt i32 %old, %new
  %chosen = select i1 %is_greater, ptr %at, ptr %best
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, 4
  br i1 %more, label %loop, label %done
done:
  ret i32 %old
}
