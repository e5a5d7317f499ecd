; check-count @caller: 1 call void @llvm.experimental.noalias.scope.decl
; check @caller: {{store i32 %v, .*!alias.scope}}
; check @caller: {{%v = load .*!noalias}}
; check-not @leaky: {{%v = load .*!noalias}}
@mailbox = global ptr null
define internal void @fill(ptr noalias %out, ptr %in, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %v = load i32, ptr %in
  %p = getelementptr i32, ptr %out, i64 %i
  store i32 %v, ptr %p
  %next = add i64 %i, 1
  %again = icmp ult i64 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret void
}
define void @caller(ptr %a, ptr %b, i64 %n) {
  call void @fill(ptr %a, ptr %b, i64 %n)
  ret void
}
; A pointer that comes back from memory may be based on the parameter.
define internal void @count(ptr noalias %out) {
entry:
  store ptr %out, ptr @mailbox
  br label %loop
loop:
  %same = load volatile ptr, ptr @mailbox
  %v = load i32, ptr %same
  %next = add i32 %v, 1
  store i32 %next, ptr %out
  %again = icmp ult i32 %next, 9
  br i1 %again, label %loop, label %exit
exit:
  ret void
}
define void @leaky(ptr %a) {
  call void @count(ptr %a)
  ret void
}
