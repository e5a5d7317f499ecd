; Every read of a frozen value sees the same, across calls and blocks, even in lanes that were never defined.
@first = global <8 x i32> zeroinitializer
@second = global <8 x i32> splat (i32 9)
@noise = global <4 x i32> <i32 1, i32 2, i32 3, i32 4>
@flag = global i1 true

declare void @llvm.clear_cache(ptr, ptr)

define void @stir() noinline {
  %old = load volatile <4 x i32>, ptr @noise
  %new = mul <4 x i32> %old, %old
  %odd = add <4 x i32> %new, <i32 7, i32 7, i32 7, i32 7>
  store volatile <4 x i32> %odd, ptr @noise
  ret void
}

define i32 @compare() noinline {
  %a = load volatile i256, ptr @first
  %b = load volatile i256, ptr @second
  %differ = icmp ne i256 %a, %b
  %result = zext i1 %differ to i32
  ret i32 %result
}

define i32 @inOneBlock(i32 %x) noinline {
  %partial = insertelement <8 x i32> poison, i32 %x, i32 0
  %frozen = freeze <8 x i32> %partial
  store volatile <8 x i32> %frozen, ptr @first
  call void @stir()
  store volatile <8 x i32> %frozen, ptr @second
  %result = call i32 @compare()
  ret i32 %result
}

define i32 @fromAnotherBlock(i32 %x) noinline {
  %partial = insertelement <8 x i32> poison, i32 %x, i32 0
  %go = load volatile i1, ptr @flag
  br i1 %go, label %use, label %skip
use:
  %frozen = freeze <8 x i32> %partial
  store volatile <8 x i32> %frozen, ptr @first
  call void @stir()
  store volatile <8 x i32> %frozen, ptr @second
  %result = call i32 @compare()
  ret i32 %result
skip:
  ret i32 1
}

define i32 @main() {
  call void @llvm.clear_cache(ptr @first, ptr @second)
  %a = call i32 @inOneBlock(i32 5)
  %b = call i32 @fromAnotherBlock(i32 6)
  %either = or i32 %a, %b
  ret i32 %either
}
