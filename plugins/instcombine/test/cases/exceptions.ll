; check-count: 1 = phi
; check-not: extractvalue
declare void @may_throw()
declare i32 @personality(...)
define void @f() personality ptr @personality {
  invoke void @may_throw() to label %next unwind label %first
next:
  invoke void @may_throw() to label %done unwind label %second
done:
  ret void
first:
  %a = landingpad { ptr, i32 } cleanup
  %a0 = extractvalue { ptr, i32 } %a, 0
  %a1 = extractvalue { ptr, i32 } %a, 1
  br label %join
second:
  %b = landingpad { ptr, i32 } cleanup
  %b0 = extractvalue { ptr, i32 } %b, 0
  %b1 = extractvalue { ptr, i32 } %b, 1
  br label %join
join:
  %object = phi ptr [ %a0, %first ], [ %b0, %second ]
  %selector = phi i32 [ %a1, %first ], [ %b1, %second ]
  %half = insertvalue { ptr, i32 } poison, ptr %object, 0
  %whole = insertvalue { ptr, i32 } %half, i32 %selector, 1
  resume { ptr, i32 } %whole
}
