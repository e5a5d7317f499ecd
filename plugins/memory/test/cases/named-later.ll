; passes: dse
; A write to memory that outlives the function is searched only if a later one names its bytes.

; The later store is wider, and crosses a boundary of 16 bytes.
; check-count @covered: 1 store
define void @covered(ptr %p) {
  %inner = getelementptr i8, ptr %p, i64 17
  store i8 1, ptr %inner
  %outer = getelementptr i8, ptr %p, i64 14
  store i64 2, ptr %outer
  ret void
}

; check-count @both_paths: 2 store
define void @both_paths(ptr %p, i1 %c) {
entry:
  store i32 1, ptr %p
  br i1 %c, label %left, label %right
left:
  store i32 2, ptr %p
  ret void
right:
  store i32 3, ptr %p
  ret void
}

; check-count @one_path: 2 store
define void @one_path(ptr %p, i1 %c) {
entry:
  store i32 1, ptr %p
  br i1 %c, label %left, label %right
left:
  store i32 2, ptr %p
  ret void
right:
  ret void
}

; check-count @first_byte_only: 2 store
define void @first_byte_only(ptr %p) {
  store i32 1, ptr %p
  store i8 2, ptr %p
  ret void
}
