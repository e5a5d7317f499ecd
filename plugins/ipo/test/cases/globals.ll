; passes: globalopt,globaldce
; check-not: @fixed
; check-not: @unread
; check-not: @unused
; check: @written = internal global
; check: @leaked = internal global
; check: @partner
; run: @f() = 10
$group = comdat any
@fixed = internal global i32 7
@unread = internal global i32 0
@written = internal global [2 x i32] zeroinitializer
@leaked = internal global i32 1
@leak = global ptr @leaked
@group = linkonce_odr global i32 0, comdat
@partner = linkonce_odr global i32 0, comdat($group)
define internal void @unused() {
  call void @unused()
  ret void
}
define i32 @f() {
  store i32 1, ptr @unread
  store i32 1, ptr @group
  store i32 2, ptr getelementptr (i32, ptr @written, i64 1)
  %a = load i32, ptr @fixed
  %b = load i32, ptr getelementptr (i32, ptr @written, i64 1)
  %c = load i32, ptr @leaked
  %ab = add i32 %a, %b
  %r = add i32 %ab, %c
  ret i32 %r
}
