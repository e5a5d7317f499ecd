; Equalities that must not be propagated, and loads that must not be merged.
@cells = global [8 x i32] [i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8]
declare void @unknown()

; check @provenance: store i32 1, ptr %q
define void @provenance(ptr %p, ptr %q) {
  %same = icmp eq ptr %p, %q
  br i1 %same, label %equal, label %done
equal:
  store i32 1, ptr %q
  br label %done
done:
  ret void
}

; check @signed_zero: ret double %x
define double @signed_zero(double %x) {
  %zero = fcmp oeq double %x, 0.0
  br i1 %zero, label %equal, label %done
equal:
  ret double %x
done:
  ret double 1.0
}

; The store in the last iteration wrote the cell that this one loads, though the two are four bytes apart.
; check @moving_address: load i32
; run: @moving_address()
define i32 @moving_address() {
entry:
  br label %loop
loop:
  %p = phi ptr [ @cells, %entry ], [ %next, %loop ]
  %n = phi i32 [ 0, %entry ], [ %count, %loop ]
  %x = load i32, ptr %p
  %next = getelementptr i32, ptr %p, i32 1
  %y = mul i32 %x, 3
  store i32 %y, ptr %next
  %count = add i32 %n, 1
  %more = icmp ult i32 %count, 5
  br i1 %more, label %loop, label %done
done:
  ret i32 %x
}

; The call may not return, so the load may not be moved above it.
; check-not @guarded: phi
define i32 @guarded(ptr %p, i1 %c) {
entry:
  br i1 %c, label %write, label %join
write:
  store i32 1, ptr %p
  br label %join
join:
  call void @unknown() memory(none)
  %x = load i32, ptr %p
  ret i32 %x
}

; check-count @volatile: 2 load
define i32 @volatile(ptr %p) {
  %a = load volatile i32, ptr %p
  %b = load volatile i32, ptr %p
  %r = add i32 %a, %b
  ret i32 %r
}

; A failed allocation sets errno.
; check @errno: load i32
declare ptr @__errno_location() nounwind willreturn memory(none)
declare noalias ptr @malloc(i64) nounwind willreturn memory(inaccessiblemem: readwrite)
define i32 @errno() {
  %errno = call ptr @__errno_location()
  store i32 0, ptr %errno
  %p = call ptr @malloc(i64 -1)
  %r = load i32, ptr %errno
  ret i32 %r
}
