; check-count @caller: 3 invoke void
; check-count @caller: 2 catch ptr null
; check-not @caller: resume
declare void @may_throw()
declare void @release()
declare i32 @personality(...)
define internal void @callee() personality ptr @personality {
  call void @may_throw()
  invoke void @may_throw() to label %done unwind label %pad
done:
  ret void
pad:
  %e = landingpad { ptr, i32 } cleanup
  call void @release()
  resume { ptr, i32 } %e
}
define i32 @caller(i32 %x) personality ptr @personality {
entry:
  invoke void @callee() to label %done unwind label %pad
done:
  ret i32 0
pad:
  %code = phi i32 [ %x, %entry ]
  %e = landingpad { ptr, i32 } catch ptr null
  ret i32 %code
}
