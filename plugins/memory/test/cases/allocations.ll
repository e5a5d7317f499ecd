; passes: elide-allocations
; Allocations that never escape, and those that must stay.
target datalayout = "e-i64:64"
@kept = global ptr null
declare noalias ptr @malloc(i64) allockind("alloc,uninitialized") allocsize(0) "alloc-family"="malloc"
declare noalias ptr @calloc(i64, i64) allockind("alloc,zeroed") allocsize(0,1) "alloc-family"="malloc"
declare noalias ptr @aligned(i64, i64 allocalign) allockind("alloc,uninitialized,aligned") allocsize(0) "alloc-family"="malloc"
declare void @free(ptr allocptr captures(none)) allockind("free") "alloc-family"="malloc"
declare void @release(ptr captures(none))
declare void @other()
declare i32 @personality(...)

; check-not @unread: {{call|store|icmp}}
define i1 @unread(i64 %n) {
  %p = call ptr @malloc(i64 %n)
  %failed = icmp eq ptr %p, null
  %q = getelementptr i8, ptr %p, i64 4
  store i32 1, ptr %q
  call void @free(ptr %p)
  ret i1 %failed
}

; check @small: alloca [32 x i8], align 16
; check-not @small: {{@calloc|@free}}
; run: @small(2, 2) = 7
; run: @small(2, 3) = 0
define i32 @small(i64 %i, i64 %j) {
  %p = call ptr @calloc(i64 8, i64 4)
  %pi = getelementptr i32, ptr %p, i64 %i
  store i32 7, ptr %pi
  %pj = getelementptr i32, ptr %p, i64 %j
  %r = load i32, ptr %pj
  call void @free(ptr %p)
  ret i32 %r
}

; check @invoked: alloca [8 x i8], align 32
; check-not @invoked: {{= invoke|landingpad}}
define i32 @invoked() personality ptr @personality {
entry:
  %p = invoke ptr @aligned(i64 8, i64 32) to label %made unwind label %failed
made:
  store i32 1, ptr %p
  %r = load i32, ptr %p
  ret i32 %r
failed:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
}

; check-count @stays: 6 = call ptr
define i32 @stays(i64 %i) {
  %stored = call ptr @malloc(i64 8)
  store ptr %stored, ptr @kept
  %handed = call ptr @malloc(i64 8)
  call void @release(ptr %handed)
  %volatile = call ptr @malloc(i64 8)
  store volatile i32 1, ptr %volatile
  %own = call ptr @malloc(i64 8) nobuiltin
  %large = call ptr @malloc(i64 4096)
  %a = load i32, ptr %large
  ; The function may recurse.
  %indexed = call ptr @malloc(i64 64)
  %element = getelementptr i32, ptr %indexed, i64 %i
  %b = load i32, ptr %element
  %r = add i32 %a, %b
  ret i32 %r
}

; Two of the objects are alive at once.
; check @chained: call ptr @malloc
; run: @chained() = 1
define i32 @chained() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %last = phi ptr [ @kept, %entry ], [ %p, %loop ]
  %p = call ptr @malloc(i64 4)
  store i32 %i, ptr %p
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %done
done:
  %r = load i32, ptr %last
  ret i32 %r
}
