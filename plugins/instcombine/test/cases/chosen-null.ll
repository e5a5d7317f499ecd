; check-not @next: select
; check-not @stepped: icmp
; check @after_a_call: select i1 %ended, i32 7
; check-not @after_a_call: ptr null
; check @null_is_valid: ptr null
; check @volatile: ptr null
; check @may_wrap: icmp
; check @may_stay: icmp
declare void @may_exit()
define i32 @next(ptr %at, ptr %end) {
  %ended = icmp eq ptr %at, %end
  %taken = select i1 %ended, i32 7, i32 9
  %p = select i1 %ended, ptr null, ptr %at
  %x = load i32, ptr %p
  %r = add i32 %x, %taken
  ret i32 %r
}
; The load may never be reached.
define i32 @after_a_call(ptr %at, ptr %end, ptr %out) {
  %ended = icmp eq ptr %at, %end
  %taken = select i1 %ended, i32 7, i32 9
  store i32 %taken, ptr %out
  call void @may_exit()
  %p = select i1 %ended, ptr null, ptr %at
  %x = load i32, ptr %p
  ret i32 %x
}
define i32 @null_is_valid(i1 %c, ptr %at) null_pointer_is_valid {
  %p = select i1 %c, ptr null, ptr %at
  %x = load i32, ptr %p
  ret i32 %x
}
define i32 @volatile(i1 %c, ptr %at) {
  %p = select i1 %c, ptr null, ptr %at
  %x = load volatile i32, ptr %p
  ret i32 %x
}
define i32 @unreachable(i1 %c) {
  ret i32 0
dead:
  %p = select i1 %c, ptr null, ptr %p
  %x = load i32, ptr %p
  ret i32 %x
}
define i1 @stepped(ptr %at) {
  %p = getelementptr nuw i8, ptr %at, i64 1
  %r = icmp eq ptr %p, null
  ret i1 %r
}
define i1 @may_wrap(ptr %at) {
  %p = getelementptr i8, ptr %at, i64 1
  %r = icmp eq ptr %p, null
  ret i1 %r
}
define i1 @may_stay(ptr %at, i64 %step) {
  %p = getelementptr nuw i8, ptr %at, i64 %step
  %r = icmp eq ptr %p, null
  ret i1 %r
}
