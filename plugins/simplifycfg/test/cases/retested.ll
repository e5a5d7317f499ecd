; A branch on a value from before the block is decided only where another branch has tested that value.
; check-not @tested: ret i32 2
; check @merely_used: ret i32 2
; run: @tested(3) = 1
; run: @tested(30) = 0
; run: @merely_used(3) = 1
; run: @merely_used(25) = 2
@cell = global i32 0
define i32 @tested(i32 %x) {
entry:
  %small = icmp ult i32 %x, 10
  br i1 %small, label %inner, label %none
inner:
  %fits = icmp ult i32 %x, 20
  br i1 %fits, label %one, label %two
one:
  store volatile i32 1, ptr @cell
  ret i32 1
two:
  ret i32 2
none:
  ret i32 0
}
define i32 @merely_used(i32 %x) {
entry:
  %odd = trunc i32 %x to i1
  br i1 %odd, label %inner, label %none
inner:
  %fits = icmp ult i32 %x, 20
  br i1 %fits, label %one, label %two
one:
  store volatile i32 1, ptr @cell
  ret i32 1
two:
  ret i32 2
none:
  ret i32 0
}
