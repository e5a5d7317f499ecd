; Another thread may use what a noalias argument points to between two fences.
; check-count @reloads: 2 load i32
; check-count @publishes: 2 store i32
; check @polls: {{fence acquire\s+%v = load}}
; check-count @released: 2 store i32
define i32 @reloads(ptr noalias %p) {
  %before = load i32, ptr %p
  fence acquire
  %after = load i32, ptr %p
  %r = sub i32 %after, %before
  ret i32 %r
}
define void @publishes(ptr noalias %p) {
  store i32 1, ptr %p
  fence seq_cst
  store i32 2, ptr %p
  ret void
}
define void @released(ptr noalias %p, ptr %flag) {
  store i32 1, ptr %p
  store atomic i8 1, ptr %flag seq_cst, align 1
  store i32 2, ptr %p
  ret void
}
define void @polls(ptr noalias dereferenceable(4) %p) {
entry:
  br label %loop
loop:
  fence acquire
  %v = load i32, ptr %p
  %done = icmp eq i32 %v, 0
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
