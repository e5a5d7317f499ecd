; passes: globalopt
; The range of a variable that only remainders are stored in.
@state = internal global i32 42
@signed = internal global i32 42
@wrapping = internal global i32 42

; check @next: !range
; run: @next() = 29
define i32 @next() {
  %old = load i32, ptr @state
  %product = mul nsw i32 %old, 77
  %new = srem i32 %product, 641
  store i32 %new, ptr @state
  ret i32 %new
}

; check-not @may_be_negative: !range
define i32 @may_be_negative(i32 %x) {
  %old = load i32, ptr @signed
  %sum = add nsw i32 %old, %x
  %new = srem i32 %sum, 641
  store i32 %new, ptr @signed
  ret i32 %old
}

; check-not @may_wrap: !range
define i32 @may_wrap() {
  %old = load i32, ptr @wrapping
  %product = mul i32 %old, 1103515245
  %new = srem i32 %product, 641
  store i32 %new, ptr @wrapping
  ret i32 %old
}
