; passes: memcpyopt,dse,dce
@a = global [4 x i32] [i32 1, i32 2, i32 3, i32 4]
@b = global [4 x i32] zeroinitializer

define void @make(ptr noalias captures(none) %out) nounwind willreturn memory(argmem: write) {
  store <4 x i32> <i32 5, i32 6, i32 7, i32 8>, ptr %out, align 4
  ret void
}

; check-count @forwarded: 1 memcpy
; run: @forwarded(@b, @a)
define void @forwarded(ptr noalias %to, ptr noalias %from) {
  %t = alloca [4 x i32]
  call void @llvm.memcpy.p0.p0.i32(ptr %t, ptr %from, i32 16, i1 false)
  call void @llvm.memcpy.p0.p0.i32(ptr %to, ptr %t, i32 16, i1 false)
  ret void
}

; check-count @source_changes: 2 memcpy
; run: @source_changes(@b, @a)
define void @source_changes(ptr noalias %to, ptr noalias %from) {
  %t = alloca [4 x i32]
  call void @llvm.memcpy.p0.p0.i32(ptr %t, ptr %from, i32 16, i1 false)
  store i32 9, ptr %from
  call void @llvm.memcpy.p0.p0.i32(ptr %to, ptr %t, i32 16, i1 false)
  ret void
}

; check-not @filled: memcpy
; run: @filled(@b)
define void @filled(ptr %to) {
  %t = alloca [4 x i32]
  call void @llvm.memset.p0.i32(ptr %t, i8 3, i32 16, i1 false)
  call void @llvm.memcpy.p0.p0.i32(ptr %to, ptr %t, i32 8, i1 false)
  ret void
}

; check-not @built_in_place: memcpy
; run: @built_in_place() = 5
define i32 @built_in_place() {
  %t = alloca [4 x i32]
  %v = alloca [4 x i32]
  call void @make(ptr %t)
  call void @llvm.memcpy.p0.p0.i32(ptr %v, ptr %t, i32 16, i1 false)
  %r = load i32, ptr %v
  ret i32 %r
}

; check @destination_is_read: memcpy
; run: @destination_is_read() = 45
define i32 @destination_is_read() {
  %t = alloca [4 x i32]
  %v = alloca [4 x i32]
  store i32 40, ptr %v
  call void @make(ptr %t)
  %old = load i32, ptr %v
  call void @llvm.memcpy.p0.p0.i32(ptr %v, ptr %t, i32 16, i1 false)
  %new = load i32, ptr %v
  %r = add i32 %old, %new
  ret i32 %r
}
