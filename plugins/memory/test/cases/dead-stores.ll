; passes: dse
@g = global [8 x i32] zeroinitializer
declare void @unknown()

; Both arms overwrite the first store, one of them in two halves.
; check-not @overwritten: store i32 1,
; run: @overwritten(@g, 0)
; run: @overwritten(@g, 1)
define void @overwritten(ptr %p, i1 %c) {
  store i32 1, ptr %p
  br i1 %c, label %whole, label %halves
whole:
  store i32 2, ptr %p
  ret void
halves:
  %q = getelementptr i8, ptr %p, i32 2
  store i16 3, ptr %p
  store i16 4, ptr %q
  ret void
}

; check-count @kept_on_one_path: 2 store
define void @kept_on_one_path(ptr %p, i1 %c) {
  store i32 1, ptr %p
  br i1 %c, label %again, label %done
again:
  store i32 2, ptr %p
  br label %done
done:
  ret void
}

; check-count @kept_before_a_call_or_volatile: 4 store
define void @kept_before_a_call_or_volatile(ptr %p) {
  store i32 1, ptr %p
  call void @unknown()
  store volatile i32 2, ptr %p
  store volatile i32 3, ptr %p
  store i32 4, ptr %p
  ret void
}

; The same address in the next iteration is another cell.
; check-count @kept_across_iterations: 2 store
; run: @kept_across_iterations(@g)
define void @kept_across_iterations(ptr %p) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %cell = getelementptr i32, ptr %p, i32 %i
  store i32 1, ptr %cell
  %done = icmp eq i32 %i, 5
  br i1 %done, label %exit, label %body
body:
  store i32 2, ptr %cell
  %next = add i32 %i, 1
  br label %head
exit:
  ret void
}

; check-not @local_and_no_op: store
define void @local_and_no_op(ptr %p) {
  %slot = alloca i32
  %v = load i32, ptr %p
  store i32 %v, ptr %p
  store i32 %v, ptr %slot
  call void @unknown()
  ret void
}

; check @trimmed: i32 16, i1 false
; run: @trimmed(@g)
define void @trimmed(ptr %p) {
  call void @llvm.memset.p0.i32(ptr %p, i8 7, i32 32, i1 false)
  store i128 5, ptr %p, align 4
  ret void
}
