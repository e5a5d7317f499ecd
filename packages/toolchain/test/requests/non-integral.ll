; No pass turns a non-integral pointer into an integer, or an integer into one.
; check-not: inttoptr
; check-not: ptrtoint
; check @stored: ret ptr addrspace(1) %p
target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128-ni:1"

@word = constant i64 4096
@object = addrspace(1) global i8 0
@pointer = constant ptr addrspace(1) @object

define ptr addrspace(1) @from_constant() {
  %p = load ptr addrspace(1), ptr @word
  ret ptr addrspace(1) %p
}
define i64 @to_constant() {
  %n = load i64, ptr @pointer
  ret i64 %n
}
define ptr addrspace(1) @from_slot(i64 %n) {
  %slot = alloca i64
  store i64 %n, ptr %slot
  %p = load ptr addrspace(1), ptr %slot
  ret ptr addrspace(1) %p
}
define i32 @half(ptr addrspace(1) %p) {
  %slot = alloca i64
  store ptr addrspace(1) %p, ptr %slot
  %n = load i32, ptr %slot
  ret i32 %n
}
define ptr addrspace(1) @filled(i8 %byte) {
  %slot = alloca i64
  call void @llvm.memset.p0.i64(ptr %slot, i8 %byte, i64 8, i1 false)
  %p = load ptr addrspace(1), ptr %slot
  ret ptr addrspace(1) %p
}
define ptr addrspace(1) @stored(ptr addrspace(1) %p) {
  %slot = alloca { i64, i64 }
  %field = getelementptr i8, ptr %slot, i64 8
  store ptr addrspace(1) %p, ptr %field
  %q = load ptr addrspace(1), ptr %field
  ret ptr addrspace(1) %q
}
define void @walk(ptr addrspace(1) %from, ptr addrspace(1) %end, ptr addrspace(1) %to) {
entry:
  br label %loop
loop:
  %p = phi ptr addrspace(1) [ %from, %entry ], [ %p.next, %loop ]
  %q = phi ptr addrspace(1) [ %to, %entry ], [ %q.next, %loop ]
  %x = load i32, ptr addrspace(1) %p
  %y = add i32 %x, 1
  store i32 %y, ptr addrspace(1) %q
  %p.next = getelementptr inbounds i32, ptr addrspace(1) %p, i64 1
  %q.next = getelementptr inbounds i32, ptr addrspace(1) %q, i64 1
  %done = icmp eq ptr addrspace(1) %p.next, %end
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
define void @indexed(ptr addrspace(1) %from, ptr addrspace(1) %to) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds i32, ptr addrspace(1) %from, i64 %i
  %q = getelementptr inbounds i32, ptr addrspace(1) %to, i64 %i
  %x = load i32, ptr addrspace(1) %p
  %y = add i32 %x, 1
  store i32 %y, ptr addrspace(1) %q
  %next = add nuw nsw i64 %i, 1
  %done = icmp eq i64 %next, 1000
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
