; check-not @diamond: br
; check @divides: br i1
; check @loads: br i1
; run: @diamond(1, 4) = 5
; run: @divides(7, 0) = 0
define i32 @diamond(i1 %c, i32 %x) {
entry:
  br i1 %c, label %up, label %down
up:
  %a = add i32 %x, 1
  br label %join
down:
  %b = sub i32 0, %x
  br label %join
join:
  %r = phi i32 [ %a, %up ], [ %b, %down ]
  ret i32 %r
}
define i32 @divides(i32 %x, i32 %y) {
entry:
  %c = icmp ne i32 %y, 0
  br i1 %c, label %then, label %join
then:
  %q = udiv i32 %x, %y
  br label %join
join:
  %r = phi i32 [ %q, %then ], [ 0, %entry ]
  ret i32 %r
}
define i32 @loads(ptr %p) {
entry:
  %c = icmp ne ptr %p, null
  br i1 %c, label %then, label %join
then:
  %v = load i32, ptr %p
  br label %join
join:
  %r = phi i32 [ %v, %then ], [ 0, %entry ]
  ret i32 %r
}
