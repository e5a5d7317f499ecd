; The intrinsics that work across lanes, as LLVM's vectorizer leaves them.

declare <4 x i1> @llvm.get.active.lane.mask.v4i1.i32(i32, i32)
declare <4 x i8> @llvm.vector.interleave2.v4i8(<2 x i8>, <2 x i8>)
declare { <2 x i8>, <2 x i8> } @llvm.vector.deinterleave2.v4i8(<4 x i8>)
declare <4 x i8> @llvm.vector.reverse.v4i8(<4 x i8>)
declare i8 @llvm.experimental.vector.extract.last.active.v4i8(<4 x i8>, <4 x i1>, i8)
declare i8 @llvm.experimental.cttz.elts.i8.v4i1(<4 x i1>, i1)

define i8 @pick(<2 x i8> %a, <2 x i8> %b, i32 %base, i32 %limit) noinline {
  %mixed = call <4 x i8> @llvm.vector.interleave2.v4i8(<2 x i8> %a, <2 x i8> %b)
  %reversed = call <4 x i8> @llvm.vector.reverse.v4i8(<4 x i8> %mixed)
  %active = call <4 x i1> @llvm.get.active.lane.mask.v4i1.i32(i32 %base, i32 %limit)
  %last = call i8 @llvm.experimental.vector.extract.last.active.v4i8(<4 x i8> %reversed, <4 x i1> %active, i8 50)
  %idle = xor <4 x i1> %active, splat (i1 true)
  %count = call i8 @llvm.experimental.cttz.elts.i8.v4i1(<4 x i1> %idle, i1 false)
  %halves = call { <2 x i8>, <2 x i8> } @llvm.vector.deinterleave2.v4i8(<4 x i8> %reversed)
  %odd = extractvalue { <2 x i8>, <2 x i8> } %halves, 1
  %first = extractelement <2 x i8> %odd, i32 0
  %sum = add i8 %last, %count
  %result = sub i8 %sum, %first
  ret i8 %result
}

define i32 @main() {
  %some = call i8 @pick(<2 x i8> <i8 10, i8 20>, <2 x i8> <i8 30, i8 40>, i32 -4, i32 -1)
  %none = call i8 @pick(<2 x i8> <i8 10, i8 20>, <2 x i8> <i8 30, i8 40>, i32 9, i32 5)
  %a = xor i8 %some, 13
  %b = xor i8 %none, 30
  %wrong = or i8 %a, %b
  %status = zext i8 %wrong to i32
  ret i32 %status
}
