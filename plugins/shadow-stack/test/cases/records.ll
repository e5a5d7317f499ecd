; Roots with metadata come first, every way out unlinks the record, and other functions are left alone.
; check: @__gc_f = internal constant { i32, i32, [1 x ptr] } { i32 2, i32 1, [1 x ptr] [ptr @layout] }
; check @f: %described = getelementptr { ptr, ptr, { ptr, i32 }, ptr }, ptr %gc.record, i32 0, i32 2
; check @f: invoke void @may_throw()
; check-count @f: 3 store ptr {{[^,]+}}, ptr @llvm_gc_root_chain
; check-not @f: tail call
; check-not @f: @llvm.gc
; check-not @rootless: llvm_gc_root_chain
; check-not: "shadow-stack"
; check @foreign: call void @llvm.gcroot
@layout = constant i8 0
declare void @may_throw()
declare void @collect() nounwind

define ptr @f(ptr %object) gc "shadow-stack" {
  %plain = alloca ptr
  %described = alloca { ptr, i32 }
  call void @llvm.gcroot(ptr %plain, ptr null)
  call void @llvm.gcroot(ptr %described, ptr @layout)
  call void @llvm.gcwrite(ptr %object, ptr null, ptr %plain)
  call void @may_throw()
  tail call void @collect()
  %moved = call ptr @llvm.gcread(ptr null, ptr %plain)
  ret ptr %moved
}

define void @rootless() gc "shadow-stack" {
  call void @may_throw()
  ret void
}

define void @foreign() gc "erlang" {
  %slot = alloca ptr
  call void @llvm.gcroot(ptr %slot, ptr null)
  ret void
}
