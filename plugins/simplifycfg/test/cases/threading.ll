; check-not: icmp eq i32 %tag
; run: @f(1) = 11
; run: @f(0) = 20
@count = global i32 0
define i32 @f(i1 %c) {
entry:
  br i1 %c, label %some, label %none
some:
  store i32 1, ptr @count
  br label %join
none:
  store volatile i32 2, ptr @count
  br label %join
join:
  %tag = phi i32 [ 1, %some ], [ 0, %none ]
  %seen = load i32, ptr @count
  %is_none = icmp eq i32 %tag, 0
  br i1 %is_none, label %other, label %unwrap
unwrap:
  %a = add i32 %seen, 10
  ret i32 %a
other:
  %b = mul i32 %seen, 10
  ret i32 %b
}
