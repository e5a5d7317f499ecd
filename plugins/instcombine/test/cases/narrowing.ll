; check @bytes: add i8 %a, %b
; check-not @unused_bits: or
; check @keeps_high_bits: lshr i32
; run: @bytes(200, 100) = 44
; run: @unused_bits(5) = 5
; run: @keeps_high_bits(200, 100) = 150
define i8 @bytes(i8 %a, i8 %b) {
  %x = zext i8 %a to i32
  %y = sext i8 %b to i32
  %sum = add nsw i32 %x, %y
  %r = trunc i32 %sum to i8
  ret i8 %r
}
define i32 @unused_bits(i32 %x) {
  %set = or i32 %x, 256
  %r = and i32 %set, 255
  ret i32 %r
}
define i8 @keeps_high_bits(i8 %a, i8 %b) {
  %x = zext i8 %a to i32
  %y = zext i8 %b to i32
  %sum = add i32 %x, %y
  %half = lshr i32 %sum, 1
  %r = trunc i32 %half to i8
  ret i8 %r
}
