; A sum of floats is packed only if it may be reordered.
; passes: slp-vectorizer<force=true>

@a = global [8 x float] [float 0.0, float 1.0, float 2.0, float 3.0, float 4.0, float 5.0, float 6.0, float 7.0]

; check @any_order: @llvm.vector.reduce.fadd
; run: @any_order(@a)
define float @any_order(ptr %p) {
  %at0 = getelementptr float, ptr %p, i64 0
  %x0 = load float, ptr %at0
  %at1 = getelementptr float, ptr %p, i64 1
  %x1 = load float, ptr %at1
  %s1 = fadd reassoc float %x0, %x1
  %at2 = getelementptr float, ptr %p, i64 2
  %x2 = load float, ptr %at2
  %s2 = fadd reassoc float %s1, %x2
  %at3 = getelementptr float, ptr %p, i64 3
  %x3 = load float, ptr %at3
  %s3 = fadd reassoc float %s2, %x3
  %at4 = getelementptr float, ptr %p, i64 4
  %x4 = load float, ptr %at4
  %s4 = fadd reassoc float %s3, %x4
  %at5 = getelementptr float, ptr %p, i64 5
  %x5 = load float, ptr %at5
  %s5 = fadd reassoc float %s4, %x5
  %at6 = getelementptr float, ptr %p, i64 6
  %x6 = load float, ptr %at6
  %s6 = fadd reassoc float %s5, %x6
  %at7 = getelementptr float, ptr %p, i64 7
  %x7 = load float, ptr %at7
  %s7 = fadd reassoc float %s6, %x7
  ret float %s7
}

; check-not @in_order: x float>
define float @in_order(ptr %p) {
  %at0 = getelementptr float, ptr %p, i64 0
  %x0 = load float, ptr %at0
  %at1 = getelementptr float, ptr %p, i64 1
  %x1 = load float, ptr %at1
  %s1 = fadd float %x0, %x1
  %at2 = getelementptr float, ptr %p, i64 2
  %x2 = load float, ptr %at2
  %s2 = fadd float %s1, %x2
  %at3 = getelementptr float, ptr %p, i64 3
  %x3 = load float, ptr %at3
  %s3 = fadd float %s2, %x3
  %at4 = getelementptr float, ptr %p, i64 4
  %x4 = load float, ptr %at4
  %s4 = fadd float %s3, %x4
  %at5 = getelementptr float, ptr %p, i64 5
  %x5 = load float, ptr %at5
  %s5 = fadd float %s4, %x5
  %at6 = getelementptr float, ptr %p, i64 6
  %x6 = load float, ptr %at6
  %s6 = fadd float %s5, %x6
  %at7 = getelementptr float, ptr %p, i64 7
  %x7 = load float, ptr %at7
  %s7 = fadd float %s6, %x7
  ret float %s7
}
