; A switch on a sum switches on its first term, and its cases wrap.
; check-not @before: add
; check @before: i8 1, label %zero
; check @before: i8 -128, label %greatest
; run: @before(1) = 10
; run: @before(128) = 20
; run: @before(0) = 30

define i32 @before(i8 %x) {
  %key = add i8 %x, -1
  switch i8 %key, label %other [
    i8 0, label %zero
    i8 127, label %greatest
  ]
zero:
  ret i32 10
greatest:
  ret i32 20
other:
  ret i32 30
}
