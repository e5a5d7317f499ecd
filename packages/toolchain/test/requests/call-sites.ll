; A noduplicate call is never copied, nomerge calls stay apart, and a convergent call keeps its control dependences.
; check-count: 1 call void @in_loop
; check-count: 1 call void @in_callee
; check-count: 1 call void @in_join
; check @moved: call void @in_only_callee
; check-count @apart: 2 call void @fail
; check-count @pure_apart: 2 call i32 @pure
; check @not_sunk: {{call i32 @vote[^\n]*\s+br i1}}
; check-count @not_unswitched: 1 call void @barrier
declare void @in_loop() noduplicate
declare void @in_callee() noduplicate
declare void @in_only_callee() noduplicate
declare void @in_join() noduplicate
declare void @fail() nomerge
declare i32 @pure(i32) nomerge nounwind willreturn memory(none)
declare i32 @vote(i32) convergent nounwind willreturn memory(none)
declare void @barrier() convergent
declare void @other(i32)

define void @unrolled() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @in_loop()
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 4
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
define internal void @helper() {
  call void @in_callee()
  ret void
}
define void @inlined() {
  call void @helper()
  call void @helper()
  ret void
}
define internal void @only() {
  call void @in_only_callee()
  ret void
}
define void @moved() {
  call void @only()
  ret void
}
define void @returns_early(i1 %c) {
  br i1 %c, label %first, label %join
first:
  call void @other(i32 1)
  br label %join
join:
  call void @in_join()
  br i1 %c, label %second, label %exit
second:
  call void @other(i32 2)
  br label %exit
exit:
  ret void
}
define void @apart(i1 %c) {
  br i1 %c, label %left, label %right
left:
  call void @fail()
  br label %exit
right:
  call void @fail()
  br label %exit
exit:
  ret void
}
define i32 @pure_apart(i32 %x) {
  %a = call i32 @pure(i32 %x)
  %b = call i32 @pure(i32 %x)
  %r = mul i32 %a, %b
  ret i32 %r
}
define void @not_sunk(i1 %c, i32 %x) {
  %v = call i32 @vote(i32 %x)
  br i1 %c, label %use, label %exit
use:
  call void @other(i32 %v)
  br label %exit
exit:
  ret void
}
define void @not_unswitched(i1 noundef %c, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  call void @barrier()
  br i1 %c, label %then, label %latch
then:
  call void @other(i32 %i)
  br label %latch
latch:
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
