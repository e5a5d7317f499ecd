; Loads of a part of what was stored, loaded, filled, copied or allocated.
target datalayout = "e-i64:64-ni:1"
@cells = global [4 x i32] [i32 1, i32 2, i32 3, i32 4]
@spare = global [4 x i32] zeroinitializer
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare noalias ptr @calloc(i64, i64) allockind("alloc,zeroed") memory(inaccessiblemem: readwrite)

; check-not @filled: load
; run: @filled(@spare, 1) = 16843009
define i32 @filled(ptr %p, i8 %byte) {
  call void @llvm.memset.p0.i64(ptr %p, i8 %byte, i64 16, i1 false)
  %q = getelementptr i8, ptr %p, i64 6
  %r = load i32, ptr %q, align 1
  ret i32 %r
}

; check @beyond: load
define i32 @beyond(ptr %p, i8 %byte) {
  call void @llvm.memset.p0.i64(ptr %p, i8 %byte, i64 8, i1 false)
  %q = getelementptr i8, ptr %p, i64 6
  %r = load i32, ptr %q, align 1
  ret i32 %r
}

; The copy keeps what its source held then.
; check @copied: ret i32 %x
; run: @copied(9) = 9
define i32 @copied(i32 %x) {
  %from = getelementptr i32, ptr @cells, i64 2
  store i32 %x, ptr %from
  call void @llvm.memcpy.p0.p0.i64(ptr @spare, ptr @cells, i64 16, i1 false)
  store i32 0, ptr %from
  %to = getelementptr i32, ptr @spare, i64 2
  %r = load i32, ptr %to
  ret i32 %r
}

; The wide load may be outside its range where only the narrow one is used.
; check-count @narrower: 1 = load
; check-not @narrower: range
define i16 @narrower(ptr %p, ptr noalias %out) {
  %wide = load i32, ptr %p, !range !{i32 0, i32 9}
  store i32 %wide, ptr %out
  %q = getelementptr i8, ptr %p, i64 2
  %r = load i16, ptr %q
  ret i16 %r
}

; check @lane: extractelement <4 x float> %v, i{{\d+}} 2
define float @lane(ptr %p, <4 x float> %v) {
  store <4 x float> %v, ptr %p
  %q = getelementptr float, ptr %p, i64 2
  %r = load float, ptr %q
  ret float %r
}

; check @zeroed: ret i32 0
define i32 @zeroed(i64 %i) {
  %p = call ptr @calloc(i64 100, i64 4)
  %q = getelementptr i32, ptr %p, i64 %i
  %r = load i32, ptr %q
  ret i32 %r
}

; check-not @invariant: undef
define i32 @invariant(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %r = load i32, ptr %slot, !invariant.load !{}
  ret i32 %r
}

; check @address: ptrtoint
define i64 @address(ptr %slot, ptr %p) {
  store ptr %p, ptr %slot
  %r = load i64, ptr %slot
  ret i64 %r
}

; A non-integral pointer is not made from an integer, nor the reverse.
; check-count @non_integral: 3 = load
; check-not @non_integral: {{inttoptr|ptrtoint}}
define i64 @non_integral(ptr %slot, i64 %bits, ptr addrspace(1) %p) {
  store i64 4096, ptr %slot
  %a = load ptr addrspace(1), ptr %slot
  store i8 0, ptr addrspace(1) %a
  store i64 %bits, ptr %slot
  %b = load ptr addrspace(1), ptr %slot
  store i8 0, ptr addrspace(1) %b
  store ptr addrspace(1) %p, ptr %slot
  %r = load i64, ptr %slot
  ret i64 %r
}
