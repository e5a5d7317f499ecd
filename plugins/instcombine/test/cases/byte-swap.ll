; check @swap: llvm.bswap.i32
; check-not @shuffle: llvm.bswap
; run: @swap(305419896) = 2018915346
; run: @shuffle(305419896)
define i32 @swap(i32 %x) {
  %a = shl i32 %x, 24
  %b0 = and i32 %x, 65280
  %b = shl i32 %b0, 8
  %c0 = lshr i32 %x, 8
  %c = and i32 %c0, 65280
  %d = lshr i32 %x, 24
  %ab = or i32 %a, %b
  %abc = or i32 %ab, %c
  %r = or i32 %abc, %d
  ret i32 %r
}
define i32 @shuffle(i32 %x) {
  %a = shl i32 %x, 24
  %b = and i32 %x, 16776960
  %d = lshr i32 %x, 24
  %ab = or i32 %a, %b
  %r = or i32 %ab, %d
  ret i32 %r
}
