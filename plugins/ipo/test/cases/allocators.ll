; passes: inferattrs
; C++ lets only a `new` expression be left out, so the call is described and the function is not.
; check-count: 1 allockind("alloc,uninitialized")
; check-count: 1 allockind("free")
; check: errnomem: write
; check: @free(ptr {{.*}}allocptr
declare ptr @_Znwm(i64) nobuiltin
declare void @free(ptr)
declare double @exp(double)

define void @f() {
  %expression = call ptr @_Znwm(i64 8) builtin
  %direct = call ptr @_Znwm(i64 8)
  ret void
}
