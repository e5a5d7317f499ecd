; check-not @idle: invoke
; check @busy: invoke
; check-not @stops: ret
declare void @may_throw()
declare void @release()
declare void @exit(i32) noreturn
declare i32 @personality(...)
define void @idle() personality ptr @personality {
  invoke void @may_throw() to label %done unwind label %pad
done:
  ret void
pad:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
}
define void @busy() personality ptr @personality {
  invoke void @may_throw() to label %done unwind label %pad
done:
  ret void
pad:
  %e = landingpad { ptr, i32 } cleanup
  call void @release()
  resume { ptr, i32 } %e
}
define i32 @stops() {
  call void @exit(i32 0)
  ret i32 1
}
