; Frames that are large, over-aligned and of dynamic size, arguments past the registers, and a block move.

declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)
declare void @llvm.memmove.p0.p0.i32(ptr, ptr, i32, i1)

define i32 @tenth(i64 %a, i64 %b, i64 %c, i64 %d, i32 %ninth, ptr %tenth) noinline {
  %byte = load i8, ptr %tenth
  %wide = zext i8 %byte to i32
  %sum = add i32 %wide, %ninth
  ret i32 %sum
}

define i32 @main(i32 %argc) {
  %large = alloca [9000 x i8], align 64
  %count = mul i32 %argc, 5000
  %dynamic = alloca i8, i32 %count, align 128
  call void @llvm.memset.p0.i32(ptr %dynamic, i8 7, i32 %count, i1 false)
  %middle = getelementptr i8, ptr %large, i32 4000
  call void @llvm.memmove.p0.p0.i32(ptr %middle, ptr %dynamic, i32 %count, i1 false)
  %last = getelementptr i8, ptr %large, i32 8999
  %sum = call i32 @tenth(i64 1, i64 2, i64 3, i64 4, i32 -7, ptr %last)
  %a = ptrtoint ptr %large to i32
  %b = ptrtoint ptr %dynamic to i32
  %slackA = and i32 %a, 63
  %slackB = and i32 %b, 127
  %slack = or i32 %slackA, %slackB
  %status = or i32 %sum, %slack
  ret i32 %status
}
