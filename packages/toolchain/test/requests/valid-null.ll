; Where null is an address, using it is not undefined.
; check @stores_to_null: store i32 1, ptr null
; check @tests_after_use: icmp eq ptr %p, null
; check @calls_null: call void null()
define void @stores_to_null() null_pointer_is_valid {
  store i32 1, ptr null
  ret void
}
define i1 @tests_after_use(ptr %p) null_pointer_is_valid {
  store i32 1, ptr %p
  %null = icmp eq ptr %p, null
  ret i1 %null
}
define void @calls_null() null_pointer_is_valid {
  call void null()
  ret void
}
