; check-not @translated: select
; check @two_bits: select
; check @fields: and i32 %word, -256
; check @overlapping_fields: and i32 %word, -8
; check-not @modulo: srem
; check @modulo_of_seven: srem
; run: @translated(5, 256) = 322
; run: @translated(2, 256) = 257
; run: @overlapping_fields(-1, -1) = -249
; run: @modulo(-3) = 5
; run: @modulo_of_seven(-3) = 4
define i32 @translated(i32 %flags, i32 %start) {
  %four = and i32 %flags, 4
  %has_four = icmp ne i32 %four, 0
  %with = or i32 %start, 64
  %first = select i1 %has_four, i32 %with, i32 %start
  %one = and i32 %flags, 1
  %lacks_one = icmp eq i32 %one, 0
  %second = select i1 %lacks_one, i32 0, i32 2
  %two = and i32 %flags, 2
  %has_two = icmp ne i32 %two, 0
  %third = select i1 %has_two, i32 1, i32 0
  %both = or i32 %first, %second
  %r = or i32 %both, %third
  ret i32 %r
}
define i32 @two_bits(i32 %flags) {
  %some = and i32 %flags, 6
  %has = icmp ne i32 %some, 0
  %r = select i1 %has, i32 64, i32 0
  ret i32 %r
}
define i32 @fields(i32 %word, i32 %x) {
  %cleared = and i32 %word, -8
  %low = and i32 %x, 7
  %set = or i32 %cleared, %low
  %r = and i32 %set, -249
  ret i32 %r
}
define i32 @overlapping_fields(i32 %word, i32 %x) {
  %cleared = and i32 %word, -8
  %low = and i32 %x, 15
  %set = or i32 %cleared, %low
  %r = and i32 %set, -249
  ret i32 %r
}
define i32 @modulo(i32 %x) {
  %rest = srem i32 %x, 8
  %sum = add i32 %rest, 8
  %r = srem i32 %sum, 8
  ret i32 %r
}
define i32 @modulo_of_seven(i32 %x) {
  %rest = srem i32 %x, 7
  %sum = add i32 %rest, 7
  %r = srem i32 %sum, 7
  ret i32 %r
}
