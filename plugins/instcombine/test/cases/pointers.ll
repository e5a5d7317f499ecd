; check @length: ret i64 %n
; check @field: getelementptr inbounds i8, ptr %p, i64 8
; check @round_trip: inttoptr
; check @may_wrap: icmp ult ptr
target datalayout = "e-i64:64"
define i64 @length(ptr %p, i64 %n) {
  %end = getelementptr inbounds i32, ptr %p, i64 %n
  %a = ptrtoint ptr %end to i64
  %b = ptrtoint ptr %p to i64
  %bytes = sub i64 %a, %b
  %r = sdiv exact i64 %bytes, 4
  ret i64 %r
}
define ptr @field(ptr %p) {
  %r = getelementptr inbounds { i32, i64 }, ptr %p, i32 0, i32 1
  ret ptr %r
}
define ptr @round_trip(ptr %p) {
  %address = ptrtoint ptr %p to i64
  %r = inttoptr i64 %address to ptr
  ret ptr %r
}
define i1 @may_wrap(ptr %p, i64 %n) {
  %q = getelementptr i8, ptr %p, i64 %n
  %r = icmp ult ptr %q, %p
  ret i1 %r
}
