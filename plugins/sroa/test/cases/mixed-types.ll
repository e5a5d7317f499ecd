; check-not: alloca
; run: @high_word(1.0) = 1072693248
; run: @patch(305419896, 255) = 305463160
; run: @halves(1, 2) = 8589934593
; run: @lane(3.0) = 1077936128
define i32 @high_word(double %x) {
  %u = alloca double
  store double %x, ptr %u
  %p = getelementptr i8, ptr %u, i64 4
  %r = load i32, ptr %p
  ret i32 %r
}
define i32 @patch(i32 %x, i8 %byte) {
  %u = alloca i32
  store i32 %x, ptr %u
  %p = getelementptr i8, ptr %u, i64 1
  store i8 %byte, ptr %p
  %r = load i32, ptr %u
  ret i32 %r
}
define i64 @halves(i32 %a, i32 %b) {
  %u = alloca [2 x i32]
  %p = getelementptr i32, ptr %u, i64 1
  store i32 %a, ptr %u
  store i32 %b, ptr %p
  %r = load i64, ptr %u
  ret i64 %r
}
define i32 @lane(float %x) {
  %v = alloca <4 x float>
  store <4 x float> zeroinitializer, ptr %v
  %p = getelementptr float, ptr %v, i64 2
  store float %x, ptr %p
  %all = load <4 x i32>, ptr %v
  %r = extractelement <4 x i32> %all, i32 2
  ret i32 %r
}
