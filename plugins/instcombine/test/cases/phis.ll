; check-not: { i32, i32 }
; check-not: phi i8
; run: @member(1, 4) = 4
; run: @flag(0, 4) = 1
define i32 @member(i1 %c, i32 %x) {
entry:
  br i1 %c, label %some, label %join
some:
  %made = insertvalue { i32, i32 } { i32 1, i32 poison }, i32 %x, 1
  br label %join
join:
  %option = phi { i32, i32 } [ zeroinitializer, %entry ], [ %made, %some ]
  %tag = extractvalue { i32, i32 } %option, 0
  %value = extractvalue { i32, i32 } %option, 1
  %r = mul i32 %tag, %value
  ret i32 %r
}
define i1 @flag(i1 %c, i32 %x) {
entry:
  br i1 %c, label %test, label %join
test:
  %is_zero = icmp eq i32 %x, 0
  %wide = zext i1 %is_zero to i8
  br label %join
join:
  %stored = phi i8 [ 1, %entry ], [ %wide, %test ]
  %r = trunc i8 %stored to i1
  ret i1 %r
}
