; Aggregates as values: in calls, results too large for registers, phis, selects, memory and variadic lists.
; Also constant expressions that no relocation expresses, and masked accesses.

%wide = type { i1, [3 x i64], { double, <3 x i16> }, {}, i128 }

@cells = global [4 x i32] [i32 1, i32 2, i32 3, i32 4]
@other = global i32 0

declare void @exit(i32)
declare void @llvm.va_start.p0(ptr)
declare void @llvm.va_copy.p0(ptr, ptr)
declare <4 x i32> @llvm.masked.load.v4i32.p0(ptr, <4 x i1>, <4 x i32>)
declare void @llvm.masked.scatter.v2i32.v2p0(<2 x i32>, <2 x ptr>, <2 x i1>)

define void @expect(i32 %status, i64 %found, i64 %wanted) noinline {
  %same = icmp eq i64 %found, %wanted
  br i1 %same, label %fine, label %fail
fail:
  call void @exit(i32 %status)
  unreachable
fine:
  ret void
}

define %wide @bump(%wide %w, i32 %n) noinline {
  %zero = icmp eq i32 %n, 0
  br i1 %zero, label %done, label %again
again:
  %x = extractvalue %wide %w, 1, 2
  %y = add i64 %x, 4294967297
  %next = insertvalue %wide %w, i64 %y, 1, 2
  %m = sub i32 %n, 1
  %deeper = call %wide @bump(%wide %next, i32 %m)
  br label %done
done:
  %result = phi %wide [ %w, %0 ], [ %deeper, %again ]
  ret %wide %result
}

define i64 @sum(i32 %unused, ...) noinline {
  %list = alloca [3 x i64], align 16
  %copy = alloca [3 x i64], align 16
  call void @llvm.va_start.p0(ptr %list)
  %a = va_arg ptr %list, i32
  call void @llvm.va_copy.p0(ptr %copy, ptr %list)
  %b = va_arg ptr %list, double
  %c = va_arg ptr %list, i64
  %again = va_arg ptr %copy, double
  %both = fadd double %b, %again
  %wa = sext i32 %a to i64
  %wb = fptosi double %both to i64
  %partial = add i64 %wa, %wb
  %total = add i64 %partial, %c
  ret i64 %total
}

define i32 @main(i32 %argc) {
  %slot = alloca %wide
  %yes = icmp sgt i32 %argc, 0
  %start = select i1 %yes, %wide { i1 true, [3 x i64] [i64 1, i64 2, i64 3], { double, <3 x i16> } { double 2.0, <3 x i16> <i16 5, i16 6, i16 7> }, {} zeroinitializer, i128 -2 }, %wide zeroinitializer
  %bumped = call %wide @bump(%wide %start, i32 3)
  store %wide %bumped, ptr %slot
  %loaded = load volatile %wide, ptr %slot
  %frozen = freeze %wide %loaded
  %counter = extractvalue %wide %frozen, 1, 2
  call void @expect(i32 1, i64 %counter, i64 12884901894)
  %inner = extractvalue %wide %frozen, 2
  %lanes = extractvalue { double, <3 x i16> } %inner, 1
  %lane = extractelement <3 x i16> %lanes, i32 2
  %widened = zext i16 %lane to i64
  call void @expect(i32 2, i64 %widened, i64 7)
  %last = extractvalue %wide %frozen, 4
  %high = lshr i128 %last, 64
  %top = trunc i128 %high to i64
  call void @expect(i32 3, i64 %top, i64 -1)

  %total = call i64 (i32, ...) @sum(i32 0, i32 -1, double 2.5, i64 8589934592)
  call void @expect(i32 4, i64 %total, i64 8589934596)

  %from = ptrtoint ptr @cells to i64
  %to = ptrtoint ptr @other to i64
  %mixed = xor i64 %from, %to
  call void @expect(i32 5, i64 xor (i64 ptrtoint (ptr @cells to i64), i64 ptrtoint (ptr @other to i64)), i64 %mixed)

  %mask = insertelement <4 x i1> zeroinitializer, i1 %yes, i32 2
  %some = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr align 4 @cells, <4 x i1> %mask, <4 x i32> splat (i32 9))
  %pair = shufflevector <4 x i32> %some, <4 x i32> poison, <2 x i32> <i32 2, i32 3>
  %bits = bitcast <2 x i32> %pair to i64
  call void @expect(i32 6, i64 %bits, i64 38654705667)
  call void @llvm.masked.scatter.v2i32.v2p0(<2 x i32> %pair, <2 x ptr> align 4 <ptr null, ptr @other>, <2 x i1> <i1 false, i1 true>)
  %scattered = load i32, ptr @other
  %status = sub i32 %scattered, 9
  ret i32 %status
}
