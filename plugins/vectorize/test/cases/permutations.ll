; Neighbouring loads become a vector in any order, unless memory changes between them.
; passes: slp-vectorizer<force=true>

@a = global [64 x i32] [i32 -9, i32 5, i32 -4, i32 10, i32 1, i32 -8, i32 6, i32 -3, i32 11, i32 2, i32 -7, i32 7, i32 -2, i32 12, i32 3, i32 -6, i32 8, i32 -1, i32 13, i32 4, i32 -5, i32 9, i32 0, i32 -9, i32 5, i32 -4, i32 10, i32 1, i32 -8, i32 6, i32 -3, i32 11, i32 2, i32 -7, i32 7, i32 -2, i32 12, i32 3, i32 -6, i32 8, i32 -1, i32 13, i32 4, i32 -5, i32 9, i32 0, i32 -9, i32 5, i32 -4, i32 10, i32 1, i32 -8, i32 6, i32 -3, i32 11, i32 2, i32 -7, i32 7, i32 -2, i32 12, i32 3, i32 -6, i32 8, i32 -1]
@b = global [64 x i32] zeroinitializer

; check-count @permuted: 1 load
; check @permuted: shufflevector
; run: @permuted(@a, @b)
define void @permuted(ptr %p, ptr noalias %q) {
  %from0 = getelementptr i32, ptr %p, i64 2
  %x0 = load i32, ptr %from0
  %y0 = add i32 %x0, 3
  %from1 = getelementptr i32, ptr %p, i64 0
  %x1 = load i32, ptr %from1
  %y1 = add i32 %x1, 3
  %from2 = getelementptr i32, ptr %p, i64 3
  %x2 = load i32, ptr %from2
  %y2 = add i32 %x2, 3
  %from3 = getelementptr i32, ptr %p, i64 1
  %x3 = load i32, ptr %from3
  %y3 = add i32 %x3, 3
  %to0 = getelementptr i32, ptr %q, i64 0
  store i32 %y0, ptr %to0
  %to1 = getelementptr i32, ptr %q, i64 1
  store i32 %y1, ptr %to1
  %to2 = getelementptr i32, ptr %q, i64 2
  store i32 %y2, ptr %to2
  %to3 = getelementptr i32, ptr %q, i64 3
  store i32 %y3, ptr %to3
  ret void
}

; Neither vector reaches past the last element of the array.
; check-count @spread: 2 load <4 x i32>
; run: @spread(@a, @b)
define void @spread(ptr %p, ptr noalias %q) {
  %from0 = getelementptr i32, ptr %p, i64 63
  %x0 = load i32, ptr %from0
  %y0 = add i32 %x0, 3
  %from1 = getelementptr i32, ptr %p, i64 57
  %x1 = load i32, ptr %from1
  %y1 = sub i32 %x1, 3
  %from2 = getelementptr i32, ptr %p, i64 59
  %x2 = load i32, ptr %from2
  %y2 = add i32 %x2, 3
  %from3 = getelementptr i32, ptr %p, i64 59
  %x3 = load i32, ptr %from3
  %y3 = sub i32 %x3, 3
  %to0 = getelementptr i32, ptr %q, i64 0
  store i32 %y0, ptr %to0
  %to1 = getelementptr i32, ptr %q, i64 1
  store i32 %y1, ptr %to1
  %to2 = getelementptr i32, ptr %q, i64 2
  store i32 %y2, ptr %to2
  %to3 = getelementptr i32, ptr %q, i64 3
  store i32 %y3, ptr %to3
  ret void
}

; check-not @overwritten: load <
; run: @overwritten(@a, @b)
define void @overwritten(ptr %p, ptr noalias %q) {
  %from0 = getelementptr i32, ptr %p, i64 2
  %x0 = load i32, ptr %from0
  %y0 = add i32 %x0, 3
  %from1 = getelementptr i32, ptr %p, i64 0
  %x1 = load i32, ptr %from1
  %y1 = add i32 %x1, 3
  store i32 9, ptr %from0
  %from2 = getelementptr i32, ptr %p, i64 3
  %x2 = load i32, ptr %from2
  %y2 = add i32 %x2, 3
  %from3 = getelementptr i32, ptr %p, i64 1
  %x3 = load i32, ptr %from3
  %y3 = add i32 %x3, 3
  %to0 = getelementptr i32, ptr %q, i64 0
  store i32 %y0, ptr %to0
  %to1 = getelementptr i32, ptr %q, i64 1
  store i32 %y1, ptr %to1
  %to2 = getelementptr i32, ptr %q, i64 2
  store i32 %y2, ptr %to2
  %to3 = getelementptr i32, ptr %q, i64 3
  store i32 %y3, ptr %to3
  ret void
}
