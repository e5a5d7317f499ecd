; A square root may set `errno`, so each must still be taken, and none may pass an access that might be to `errno`.
; check @stored: polly.loop
; check-not @unused: polly
; check-not @beside_an_int: polly

@a = global [20 x [20 x double]] zeroinitializer
@b = external global [20 x [20 x i32]]

declare double @sqrt(double) nounwind willreturn

define void @stored() {
entry:
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %j.done ]
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %i.loop ], [ %j.next, %j.loop ]
  %cell = getelementptr [20 x double], ptr @a, i64 %j, i64 %i
  %x = load double, ptr %cell
  %root = call double @sqrt(double %x)
  store double %root, ptr %cell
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

define void @unused() {
entry:
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %j.done ]
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %i.loop ], [ %j.next, %j.loop ]
  %cell = getelementptr [20 x double], ptr @a, i64 %j, i64 %i
  %x = load double, ptr %cell
  %root = call double @sqrt(double %x)
  %negated = fneg double %x
  store double %negated, ptr %cell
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

define void @beside_an_int() {
entry:
  br label %i.loop
i.loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %j.done ]
  br label %j.loop
j.loop:
  %j = phi i64 [ 0, %i.loop ], [ %j.next, %j.loop ]
  %cell = getelementptr [20 x double], ptr @a, i64 %j, i64 %i
  %x = load double, ptr %cell
  %root = call double @sqrt(double %x)
  store double %root, ptr %cell
  %flag = getelementptr [20 x i32], ptr @b, i64 %j, i64 %i
  store i32 0, ptr %flag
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
