; check-not @cheap: call
; check @costly: call i32 @pick
; check @replaceable: call i32 @weak
; run: @cheap(4) = 5
define i32 @pick(i1 %fast, i32 %x) {
  br i1 %fast, label %short, label %long
short:
  %r = add i32 %x, 1
  ret i32 %r
long:
  call void @work(i32 %x, i32 %x, i32 %x)
  call void @work(i32 %x, i32 %x, i32 %x)
  call void @work(i32 %x, i32 %x, i32 %x)
  call void @work(i32 %x, i32 %x, i32 %x)
  call void @work(i32 %x, i32 %x, i32 %x)
  call void @work(i32 %x, i32 %x, i32 %x)
  call void @work(i32 %x, i32 %x, i32 %x)
  call void @work(i32 %x, i32 %x, i32 %x)
  call void @work(i32 %x, i32 %x, i32 %x)
  ret i32 0
}
declare void @work(i32, i32, i32)
define weak i32 @weak() {
  ret i32 1
}
define i32 @cheap(i32 %x) {
  %r = call i32 @pick(i1 true, i32 %x)
  ret i32 %r
}
define i32 @costly(i1 %c, i32 %x) {
  %r = call i32 @pick(i1 %c, i32 %x)
  ret i32 %r
}
define i32 @replaceable() {
  %r = call i32 @weak()
  ret i32 %r
}
