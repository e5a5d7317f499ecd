; Addresses on one base, whose scales cancel.
target datalayout = "e-i64:64"

; check @between: ret i64 %{{\w+}}
; check-not @between: {{mul|div}}
define i64 @between(ptr %p, i64 %i, i64 %j) {
  %a = getelementptr inbounds [24 x i8], ptr %p, i64 %i
  %b = getelementptr inbounds [24 x i8], ptr %p, i64 %j
  %x = ptrtoint ptr %a to i64
  %y = ptrtoint ptr %b to i64
  %bytes = sub i64 %x, %y
  %r = sdiv exact i64 %bytes, 24
  ret i64 %r
}

; check @fields: icmp slt i64 %i, %j
define i1 @fields(ptr %p, i64 %i, i64 %j) {
  %a = getelementptr inbounds [24 x i8], ptr %p, i64 %i
  %b = getelementptr inbounds [24 x i8], ptr %p, i64 %j
  %x = getelementptr inbounds i8, ptr %a, i64 8
  %y = getelementptr inbounds i8, ptr %b, i64 8
  %r = icmp ult ptr %x, %y
  ret i1 %r
}

; Without inbounds, either address may wrap.
; check @may_wrap: icmp ult ptr %x, %y
define i1 @may_wrap(ptr %p, ptr %q, i64 %i) {
  %x = getelementptr i32, ptr %p, i64 %i
  %y = getelementptr i32, ptr %q, i64 %i
  %r = icmp ult ptr %x, %y
  ret i1 %r
}

; check @in_bytes: getelementptr i8, ptr %p, i64 %n
define ptr @in_bytes(ptr %p, i64 %n) {
  %i = sdiv exact i64 %n, 24
  %r = getelementptr [24 x i8], ptr %p, i64 %i
  ret ptr %r
}

; check @rounded: sdiv
define ptr @rounded(ptr %p, i64 %n) {
  %i = sdiv i64 %n, 24
  %r = getelementptr [24 x i8], ptr %p, i64 %i
  ret ptr %r
}
