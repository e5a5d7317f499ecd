; Adjacent stores become one, unless something between could tell.
; passes: slp-vectorizer<force=true>

@a = global [24 x i32] [i32 -29, i32 8, i32 45, i32 -19, i32 18, i32 55, i32 -9, i32 28, i32 -36, i32 1, i32 38, i32 -26, i32 11, i32 48, i32 -16, i32 21, i32 58, i32 -6, i32 31, i32 -33, i32 4, i32 41, i32 -23, i32 14]
@b = global [24 x i32] zeroinitializer
declare void @may_unwind() memory(none)

; check @apart: = add <2 x i32>
; check-count @apart: 2 load <2 x i32>
; run: @apart(@a, @b)
define void @apart(ptr %p, ptr noalias %q) {
  %from0 = getelementptr i32, ptr %p, i64 0
  %to0 = getelementptr i32, ptr %q, i64 0
  %x0 = load i32, ptr %from0
  %y0 = load i32, ptr %to0
  %sum0 = add nsw i32 %x0, %y0
  store i32 %sum0, ptr %to0
  %from1 = getelementptr i32, ptr %p, i64 1
  %to1 = getelementptr i32, ptr %q, i64 1
  %x1 = load i32, ptr %from1
  %y1 = load i32, ptr %to1
  %sum1 = add i32 %y1, %x1
  store i32 %sum1, ptr %to1
  ret void
}

; check-not @overlapping: x i32>
define void @overlapping(ptr %p, ptr %q) {
  %from0 = getelementptr i32, ptr %p, i64 0
  %to0 = getelementptr i32, ptr %q, i64 0
  %x0 = load i32, ptr %from0
  %y0 = load i32, ptr %to0
  %sum0 = add nsw i32 %x0, %y0
  store i32 %sum0, ptr %to0
  %from1 = getelementptr i32, ptr %p, i64 1
  %to1 = getelementptr i32, ptr %q, i64 1
  %x1 = load i32, ptr %from1
  %y1 = load i32, ptr %to1
  %sum1 = add i32 %y1, %x1
  store i32 %sum1, ptr %to1
  ret void
}

; check-not @unwinding: x i32>
define void @unwinding(ptr %p, ptr noalias %q) {
  %from0 = getelementptr i32, ptr %p, i64 0
  %to0 = getelementptr i32, ptr %q, i64 0
  %x0 = load i32, ptr %from0
  %y0 = load i32, ptr %to0
  %sum0 = add nsw i32 %x0, %y0
  store i32 %sum0, ptr %to0
  call void @may_unwind()
  %from1 = getelementptr i32, ptr %p, i64 1
  %to1 = getelementptr i32, ptr %q, i64 1
  %x1 = load i32, ptr %from1
  %y1 = load i32, ptr %to1
  %sum1 = add i32 %y1, %x1
  store i32 %sum1, ptr %to1
  ret void
}
