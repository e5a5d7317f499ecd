; The dependence (1, -1) forbids interchange, unless the rows run backwards.
; check @f: llvm.access.group
; run: @main(@a, @b, 0)

@a = global [400 x double] zeroinitializer
@b = global [400 x double] zeroinitializer
@c = global [400 x double] zeroinitializer

define void @fill(ptr %array, double %step) {
entry:
  br label %n.loop
n.loop:
  %n = phi i64 [ 0, %entry ], [ %n.next, %n.loop ]
  %x = phi double [ 1.0, %entry ], [ %y, %n.loop ]
  %cell = getelementptr double, ptr %array, i64 %n
  store double %x, ptr %cell
  %y = fadd double %x, %step
  %n.next = add nsw i64 %n, 1
  %n.more = icmp slt i64 %n.next, 400
  br i1 %n.more, label %n.loop, label %n.done
n.done:
  ret void
}

define void @main(ptr %out, ptr %in, i64 %n) {
  call void @fill(ptr @a, double 0x3FB999999999999A)
  call void @fill(ptr @b, double 0x3FD5555555555555)
  call void @fill(ptr @c, double 0xBFC999999999999A)
  call void @f(ptr %out, ptr %in, i64 %n)
  ret void
}

define void @f(ptr %out, ptr %in, i64 %n) {
entry:
  br label %i.loop
i.loop:
  %i = phi i64 [ 1, %entry ], [ %i.next, %j.done ]
  br label %j.loop
j.loop:
  %j = phi i64 [ 1, %i.loop ], [ %j.next, %j.loop ]
  %below = add nsw i64 %j, 1
  %before = add nsw i64 %i, -1
  %source = getelementptr inbounds [20 x double], ptr @a, i64 %below, i64 %before
  %target = getelementptr inbounds [20 x double], ptr @a, i64 %j, i64 %i
  %x = load double, ptr %source
  %y = fmul double %x, 3.0
  store double %y, ptr %target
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
