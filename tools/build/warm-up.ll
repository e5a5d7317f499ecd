; A little of everything, to be compiled before V8's code cache is taken. It is never run.
%0 = type { i32, i32, double, [12 x i8] }
%1 = type { ptr }
$_ZN5GuardD2Ev = comdat any
$__clang_call_terminate = comdat any
@0 = internal constant [8 x i16] [i16 3, i16 1, i16 4, i16 1, i16 5, i16 9, i16 2, i16 6], align 2
@1 = internal global i32 0, align 4
@2 = private unnamed_addr constant [7 x i8] c"%d %f\0A\00", align 1
@_ZTIi = external constant ptr
define dso_local i32 @hash(ptr noundef %0, i32 noundef %1) #0 {
  %3 = alloca ptr, align 4
  %4 = alloca i32, align 4
  %5 = alloca i32, align 4
  %6 = alloca i32, align 4
  %7 = alloca i32, align 4
  store ptr %0, ptr %3, align 4, !tbaa !10
  store i32 %1, ptr %4, align 4, !tbaa !6
  call void @llvm.lifetime.start.p0(ptr %5) #12
  store i32 17, ptr %5, align 4, !tbaa !6
  br label %8
8:
  %9 = load i32, ptr %4, align 4, !tbaa !6
  %10 = icmp sge i32 %9, 4
  br i1 %10, label %11, label %29
11:
  call void @llvm.lifetime.start.p0(ptr %6) #12
  %12 = load ptr, ptr %3, align 4, !tbaa !10
  call void @llvm.memcpy.p0.p0.i32(ptr align 4 %6, ptr align 1 %12, i32 4, i1 false)
  %13 = load i32, ptr %5, align 4, !tbaa !6
  %14 = load i32, ptr %6, align 4, !tbaa !6
  %15 = call i32 @llvm.bswap.i32(i32 %14)
  %16 = xor i32 %13, %15
  %17 = call noundef i32 @3(i32 noundef %16, i32 noundef 13)
  %18 = mul i32 %17, 5
  %19 = load i32, ptr %5, align 4, !tbaa !6
  %20 = and i32 %19, 7
  %21 = getelementptr inbounds nuw [8 x i16], ptr @0, i32 0, i32 %20
  %22 = load i16, ptr %21, align 2, !tbaa !13
  %23 = sext i16 %22 to i32
  %24 = add i32 %18, %23
  store i32 %24, ptr %5, align 4, !tbaa !6
  %25 = load ptr, ptr %3, align 4, !tbaa !10
  %26 = getelementptr inbounds i8, ptr %25, i32 4
  store ptr %26, ptr %3, align 4, !tbaa !10
  %27 = load i32, ptr %4, align 4, !tbaa !6
  %28 = sub nsw i32 %27, 4
  store i32 %28, ptr %4, align 4, !tbaa !6
  call void @llvm.lifetime.end.p0(ptr %6) #12
  br label %8, !llvm.loop !15
29:
  call void @llvm.lifetime.start.p0(ptr %7) #12
  store i32 0, ptr %7, align 4, !tbaa !6
  br label %30
30:
  %31 = load i32, ptr %7, align 4, !tbaa !6
  %32 = icmp slt i32 %31, 3
  br i1 %32, label %34, label %33
33:
  call void @llvm.lifetime.end.p0(ptr %7) #12
  br label %44
34:
  %35 = load i32, ptr %5, align 4, !tbaa !6
  %36 = load i32, ptr %7, align 4, !tbaa !6
  %37 = add nsw i32 7, %36
  %38 = lshr i32 %35, %37
  %39 = load i32, ptr %5, align 4, !tbaa !6
  %40 = xor i32 %39, %38
  store i32 %40, ptr %5, align 4, !tbaa !6
  br label %41
41:
  %42 = load i32, ptr %7, align 4, !tbaa !6
  %43 = add nsw i32 %42, 1
  store i32 %43, ptr %7, align 4, !tbaa !6
  br label %30, !llvm.loop !17
44:
  %45 = load i32, ptr %5, align 4, !tbaa !6
  %46 = urem i32 %45, 1000
  %47 = load i32, ptr %5, align 4, !tbaa !6
  %48 = udiv i32 %47, 7
  %49 = add i32 %46, %48
  call void @llvm.lifetime.end.p0(ptr %5) #12
  ret i32 %49
}
declare void @llvm.lifetime.start.p0(ptr captures(none)) #1
declare void @llvm.memcpy.p0.p0.i32(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i32, i1 immarg) #2
define internal noundef i32 @3(i32 noundef %0, i32 noundef %1) #3 {
  %3 = alloca i32, align 4
  %4 = alloca i32, align 4
  store i32 %0, ptr %3, align 4, !tbaa !6
  store i32 %1, ptr %4, align 4, !tbaa !6
  %5 = load i32, ptr %3, align 4, !tbaa !6
  %6 = load i32, ptr %4, align 4, !tbaa !6
  %7 = shl i32 %5, %6
  %8 = load i32, ptr %3, align 4, !tbaa !6
  %9 = load i32, ptr %4, align 4, !tbaa !6
  %10 = sub nsw i32 32, %9
  %11 = lshr i32 %8, %10
  %12 = or i32 %7, %11
  ret i32 %12
}
declare i32 @llvm.bswap.i32(i32) #4
declare void @llvm.lifetime.end.p0(ptr captures(none)) #1
define dso_local i64 @wide(i64 noundef %0, i64 noundef %1, i32 noundef %2) #5 {
  %4 = alloca i64, align 8
  %5 = alloca i64, align 8
  %6 = alloca i32, align 4
  %7 = alloca i64, align 8
  store i64 %0, ptr %4, align 8, !tbaa !18
  store i64 %1, ptr %5, align 8, !tbaa !18
  store i32 %2, ptr %6, align 4, !tbaa !6
  call void @llvm.lifetime.start.p0(ptr %7) #12
  %8 = load i64, ptr %4, align 8, !tbaa !18
  %9 = load i64, ptr %5, align 8, !tbaa !18
  %10 = add i64 %8, %9
  store i64 %10, ptr %7, align 8, !tbaa !18
  %11 = load i64, ptr %7, align 8, !tbaa !18
  %12 = load i64, ptr %4, align 8, !tbaa !18
  %13 = icmp ult i64 %11, %12
  %14 = zext i1 %13 to i64
  %15 = load i64, ptr %4, align 8, !tbaa !18
  %16 = load i64, ptr %5, align 8, !tbaa !18
  %17 = mul i64 %15, %16
  %18 = load i32, ptr %6, align 4, !tbaa !6
  %19 = and i32 %18, 63
  %20 = zext i32 %19 to i64
  %21 = lshr i64 %17, %20
  %22 = add i64 %14, %21
  %23 = load i64, ptr %4, align 8, !tbaa !18
  %24 = udiv i64 %23, 10
  %25 = add i64 %22, %24
  %26 = load i64, ptr %5, align 8, !tbaa !18
  %27 = or i64 %26, 1
  %28 = call i64 @llvm.cttz.i64(i64 %27, i1 true)
  %29 = trunc i64 %28 to i32
  %30 = sext i32 %29 to i64
  %31 = add i64 %25, %30
  %32 = load i64, ptr %4, align 8, !tbaa !18
  %33 = load i32, ptr %6, align 4, !tbaa !6
  %34 = or i32 %33, 1
  %35 = sext i32 %34 to i64
  %36 = srem i64 %32, %35
  %37 = add i64 %31, %36
  call void @llvm.lifetime.end.p0(ptr %7) #12
  ret i64 %37
}
declare i64 @llvm.cttz.i64(i64, i1 immarg) #6
define dso_local void @blend(ptr noundef %0, ptr noundef %1, ptr noundef %2, i32 noundef %3, i32 noundef %4) #0 {
  %6 = alloca ptr, align 4
  %7 = alloca ptr, align 4
  %8 = alloca ptr, align 4
  %9 = alloca i32, align 4
  %10 = alloca i32, align 4
  %11 = alloca i32, align 4
  %12 = alloca i32, align 4
  %13 = alloca i32, align 4
  %14 = alloca i32, align 4
  store ptr %0, ptr %6, align 4, !tbaa !10
  store ptr %1, ptr %7, align 4, !tbaa !10
  store ptr %2, ptr %8, align 4, !tbaa !20
  store i32 %3, ptr %9, align 4, !tbaa !6
  store i32 %4, ptr %10, align 4, !tbaa !6
  call void @llvm.lifetime.start.p0(ptr %11) #12
  store i32 0, ptr %11, align 4, !tbaa !6
  br label %15
15:
  %16 = load i32, ptr %11, align 4, !tbaa !6
  %17 = load i32, ptr %10, align 4, !tbaa !6
  %18 = icmp slt i32 %16, %17
  br i1 %18, label %20, label %19
19:
  store i32 2, ptr %12, align 4
  call void @llvm.lifetime.end.p0(ptr %11) #12
  br label %64
20:
  call void @llvm.lifetime.start.p0(ptr %13) #12
  store i32 0, ptr %13, align 4, !tbaa !6
  br label %21
21:
  %22 = load i32, ptr %13, align 4, !tbaa !6
  %23 = load i32, ptr %9, align 4, !tbaa !6
  %24 = icmp slt i32 %22, %23
  br i1 %24, label %26, label %25
25:
  store i32 5, ptr %12, align 4
  call void @llvm.lifetime.end.p0(ptr %13) #12
  br label %60
26:
  %27 = load ptr, ptr %7, align 4, !tbaa !10
  %28 = load i32, ptr %11, align 4, !tbaa !6
  %29 = load i32, ptr %9, align 4, !tbaa !6
  %30 = mul nsw i32 %28, %29
  %31 = load i32, ptr %13, align 4, !tbaa !6
  %32 = add nsw i32 %30, %31
  %33 = getelementptr inbounds i8, ptr %27, i32 %32
  %34 = load i8, ptr %33, align 1, !tbaa !22
  %35 = zext i8 %34 to i32
  %36 = mul nsw i32 %35, 2
  %37 = load ptr, ptr %7, align 4, !tbaa !10
  %38 = load i32, ptr %11, align 4, !tbaa !6
  %39 = load i32, ptr %9, align 4, !tbaa !6
  %40 = mul nsw i32 %38, %39
  %41 = load i32, ptr %13, align 4, !tbaa !6
  %42 = add nsw i32 %40, %41
  %43 = add nsw i32 %42, 1
  %44 = getelementptr inbounds i8, ptr %37, i32 %43
  %45 = load i8, ptr %44, align 1, !tbaa !22
  %46 = zext i8 %45 to i32
  %47 = sub nsw i32 %36, %46
  %48 = call noundef i32 @4(i32 noundef %47)
  %49 = trunc i32 %48 to i8
  %50 = load ptr, ptr %6, align 4, !tbaa !10
  %51 = load i32, ptr %11, align 4, !tbaa !6
  %52 = load i32, ptr %9, align 4, !tbaa !6
  %53 = mul nsw i32 %51, %52
  %54 = load i32, ptr %13, align 4, !tbaa !6
  %55 = add nsw i32 %53, %54
  %56 = getelementptr inbounds i8, ptr %50, i32 %55
  store i8 %49, ptr %56, align 1, !tbaa !22
  br label %57
57:
  %58 = load i32, ptr %13, align 4, !tbaa !6
  %59 = add nsw i32 %58, 1
  store i32 %59, ptr %13, align 4, !tbaa !6
  br label %21, !llvm.loop !23
60:
  br label %61
61:
  %62 = load i32, ptr %11, align 4, !tbaa !6
  %63 = add nsw i32 %62, 1
  store i32 %63, ptr %11, align 4, !tbaa !6
  br label %15, !llvm.loop !24
64:
  call void @llvm.lifetime.start.p0(ptr %14) #12
  store i32 0, ptr %14, align 4, !tbaa !6
  br label %65
65:
  %66 = load i32, ptr %14, align 4, !tbaa !6
  %67 = load i32, ptr %9, align 4, !tbaa !6
  %68 = icmp slt i32 %66, %67
  br i1 %68, label %70, label %69
69:
  store i32 8, ptr %12, align 4
  call void @llvm.lifetime.end.p0(ptr %14) #12
  br label %84
70:
  %71 = load ptr, ptr %8, align 4, !tbaa !20
  %72 = load i32, ptr %14, align 4, !tbaa !6
  %73 = getelementptr inbounds float, ptr %71, i32 %72
  %74 = load float, ptr %73, align 4, !tbaa !25
  %75 = load i32, ptr %14, align 4, !tbaa !6
  %76 = sitofp i32 %75 to float
  %77 = call float @llvm.fmuladd.f32(float %74, float 5.000000e-01, float %76)
  %78 = load ptr, ptr %8, align 4, !tbaa !20
  %79 = load i32, ptr %14, align 4, !tbaa !6
  %80 = getelementptr inbounds float, ptr %78, i32 %79
  store float %77, ptr %80, align 4, !tbaa !25
  br label %81
81:
  %82 = load i32, ptr %14, align 4, !tbaa !6
  %83 = add nsw i32 %82, 1
  store i32 %83, ptr %14, align 4, !tbaa !6
  br label %65, !llvm.loop !27
84:
  ret void
}
define internal noundef i32 @4(i32 noundef %0) #3 {
  %2 = alloca i32, align 4
  store i32 %0, ptr %2, align 4, !tbaa !6
  %3 = load i32, ptr %2, align 4, !tbaa !6
  %4 = icmp slt i32 %3, 0
  br i1 %4, label %5, label %6
5:
  br label %14
6:
  %7 = load i32, ptr %2, align 4, !tbaa !6
  %8 = icmp sgt i32 %7, 255
  br i1 %8, label %9, label %10
9:
  br label %12
10:
  %11 = load i32, ptr %2, align 4, !tbaa !6
  br label %12
12:
  %13 = phi i32 [ 255, %9 ], [ %11, %10 ]
  br label %14
14:
  %15 = phi i32 [ 0, %5 ], [ %13, %12 ]
  ret i32 %15
}
declare float @llvm.fmuladd.f32(float, float, float) #4
define dso_local void @product(ptr noundef %0, ptr noundef %1, ptr noundef %2) #5 {
  %4 = alloca ptr, align 4
  %5 = alloca ptr, align 4
  %6 = alloca ptr, align 4
  %7 = alloca i32, align 4
  %8 = alloca i32, align 4
  %9 = alloca i32, align 4
  %10 = alloca i32, align 4
  store ptr %0, ptr %4, align 4, !tbaa !28
  store ptr %1, ptr %5, align 4, !tbaa !28
  store ptr %2, ptr %6, align 4, !tbaa !28
  call void @llvm.lifetime.start.p0(ptr %7) #12
  store i32 0, ptr %7, align 4, !tbaa !6
  br label %11
11:
  %12 = load i32, ptr %7, align 4, !tbaa !6
  %13 = icmp slt i32 %12, 64
  br i1 %13, label %15, label %14
14:
  store i32 2, ptr %8, align 4
  call void @llvm.lifetime.end.p0(ptr %7) #12
  br label %56
15:
  call void @llvm.lifetime.start.p0(ptr %9) #12
  store i32 0, ptr %9, align 4, !tbaa !6
  br label %16
16:
  %17 = load i32, ptr %9, align 4, !tbaa !6
  %18 = icmp slt i32 %17, 64
  br i1 %18, label %20, label %19
19:
  store i32 5, ptr %8, align 4
  call void @llvm.lifetime.end.p0(ptr %9) #12
  br label %52
20:
  call void @llvm.lifetime.start.p0(ptr %10) #12
  store i32 0, ptr %10, align 4, !tbaa !6
  br label %21
21:
  %22 = load i32, ptr %10, align 4, !tbaa !6
  %23 = icmp slt i32 %22, 64
  br i1 %23, label %25, label %24
24:
  store i32 8, ptr %8, align 4
  call void @llvm.lifetime.end.p0(ptr %10) #12
  br label %48
25:
  %26 = load ptr, ptr %5, align 4, !tbaa !28
  %27 = load i32, ptr %7, align 4, !tbaa !6
  %28 = getelementptr inbounds [64 x double], ptr %26, i32 %27
  %29 = load i32, ptr %10, align 4, !tbaa !6
  %30 = getelementptr inbounds [64 x double], ptr %28, i32 0, i32 %29
  %31 = load double, ptr %30, align 4, !tbaa !30
  %32 = load ptr, ptr %6, align 4, !tbaa !28
  %33 = load i32, ptr %10, align 4, !tbaa !6
  %34 = getelementptr inbounds [64 x double], ptr %32, i32 %33
  %35 = load i32, ptr %9, align 4, !tbaa !6
  %36 = getelementptr inbounds [64 x double], ptr %34, i32 0, i32 %35
  %37 = load double, ptr %36, align 4, !tbaa !30
  %38 = load ptr, ptr %4, align 4, !tbaa !28
  %39 = load i32, ptr %7, align 4, !tbaa !6
  %40 = getelementptr inbounds [64 x double], ptr %38, i32 %39
  %41 = load i32, ptr %9, align 4, !tbaa !6
  %42 = getelementptr inbounds [64 x double], ptr %40, i32 0, i32 %41
  %43 = load double, ptr %42, align 4, !tbaa !30
  %44 = call double @llvm.fmuladd.f64(double %31, double %37, double %43)
  store double %44, ptr %42, align 4, !tbaa !30
  br label %45
45:
  %46 = load i32, ptr %10, align 4, !tbaa !6
  %47 = add nsw i32 %46, 1
  store i32 %47, ptr %10, align 4, !tbaa !6
  br label %21, !llvm.loop !32
48:
  br label %49
49:
  %50 = load i32, ptr %9, align 4, !tbaa !6
  %51 = add nsw i32 %50, 1
  store i32 %51, ptr %9, align 4, !tbaa !6
  br label %16, !llvm.loop !33
52:
  br label %53
53:
  %54 = load i32, ptr %7, align 4, !tbaa !6
  %55 = add nsw i32 %54, 1
  store i32 %55, ptr %7, align 4, !tbaa !6
  br label %11, !llvm.loop !34
56:
  ret void
}
declare double @llvm.fmuladd.f64(double, double, double) #4
define dso_local i32 @interpret(ptr noundef %0, ptr noundef %1, i32 noundef %2) #0 {
  %4 = alloca i32, align 4
  %5 = alloca ptr, align 4
  %6 = alloca ptr, align 4
  %7 = alloca i32, align 4
  %8 = alloca i32, align 4
  %9 = alloca i32, align 4
  store ptr %0, ptr %5, align 4, !tbaa !10
  store ptr %1, ptr %6, align 4, !tbaa !35
  store i32 %2, ptr %7, align 4, !tbaa !6
  call void @llvm.lifetime.start.p0(ptr %8) #12
  store i32 0, ptr %8, align 4, !tbaa !6
  br label %10
10:
  %11 = load ptr, ptr %5, align 4, !tbaa !10
  %12 = getelementptr inbounds nuw i8, ptr %11, i32 1
  store ptr %12, ptr %5, align 4, !tbaa !10
  %13 = load i8, ptr %11, align 1, !tbaa !22
  %14 = sext i8 %13 to i32
  switch i32 %14, label %61 [
    i32 97, label %15
    i32 98, label %28
    i32 99, label %35
    i32 100, label %48
    i32 101, label %54
    i32 122, label %56
  ]
15:
  %16 = load ptr, ptr %6, align 4, !tbaa !35
  %17 = load i32, ptr %8, align 4, !tbaa !6
  %18 = getelementptr inbounds i32, ptr %16, i32 %17
  %19 = load i32, ptr %18, align 4, !tbaa !6
  %20 = load ptr, ptr %6, align 4, !tbaa !35
  %21 = load i32, ptr %8, align 4, !tbaa !6
  %22 = sub nsw i32 %21, 1
  %23 = getelementptr inbounds i32, ptr %20, i32 %22
  %24 = load i32, ptr %23, align 4, !tbaa !6
  %25 = add nsw i32 %24, %19
  store i32 %25, ptr %23, align 4, !tbaa !6
  %26 = load i32, ptr %8, align 4, !tbaa !6
  %27 = add nsw i32 %26, -1
  store i32 %27, ptr %8, align 4, !tbaa !6
  br label %62
28:
  %29 = load i32, ptr @1, align 4, !tbaa !6
  %30 = add nsw i32 %29, 1
  store i32 %30, ptr @1, align 4, !tbaa !6
  %31 = load ptr, ptr %6, align 4, !tbaa !35
  %32 = load i32, ptr %8, align 4, !tbaa !6
  %33 = add nsw i32 %32, 1
  store i32 %33, ptr %8, align 4, !tbaa !6
  %34 = getelementptr inbounds i32, ptr %31, i32 %33
  store i32 %29, ptr %34, align 4, !tbaa !6
  br label %62
35:
  %36 = load i32, ptr %7, align 4, !tbaa !6
  %37 = icmp ne i32 %36, 0
  br i1 %37, label %38, label %47
38:
  %39 = load ptr, ptr %6, align 4, !tbaa !35
  %40 = load i32, ptr %8, align 4, !tbaa !6
  %41 = getelementptr inbounds i32, ptr %39, i32 %40
  %42 = load i32, ptr %41, align 4, !tbaa !6
  %43 = icmp sgt i32 %42, 3
  br i1 %43, label %44, label %47
44:
  %45 = load ptr, ptr %5, align 4, !tbaa !10
  %46 = getelementptr inbounds i8, ptr %45, i32 -2
  store ptr %46, ptr %5, align 4, !tbaa !10
  br label %47
47:
  br label %62
48:
  %49 = load i32, ptr %8, align 4, !tbaa !6
  %50 = load i32, ptr %8, align 4, !tbaa !6
  %51 = sitofp i32 %50 to double
  %52 = fdiv double %51, 3.000000e+00
  %53 = call i32 (ptr, ...) @printf(ptr noundef @2, i32 noundef %49, double noundef %52)
  br label %62
54:
  %55 = load ptr, ptr %6, align 4, !tbaa !35
  call void @llvm.memset.p0.i32(ptr align 4 %55, i8 0, i32 40, i1 false)
  br label %62
56:
  %57 = load i32, ptr %8, align 4, !tbaa !6
  %58 = load ptr, ptr %5, align 4, !tbaa !10
  %59 = call i32 @strlen(ptr noundef %58) #12
  %60 = add i32 %57, %59
  store i32 %60, ptr %4, align 4
  store i32 1, ptr %9, align 4
  br label %63
61:
  store i32 -1, ptr %4, align 4
  store i32 1, ptr %9, align 4
  br label %63
62:
  br label %10, !llvm.loop !37
63:
  call void @llvm.lifetime.end.p0(ptr %8) #12
  %64 = load i32, ptr %4, align 4
  ret i32 %64
}
declare i32 @printf(ptr noundef, ...) #7
declare void @llvm.memset.p0.i32(ptr writeonly captures(none), i8, i32, i1 immarg) #8
declare i32 @strlen(ptr noundef) #9
define dso_local i32 @guarded(i32 noundef %0, ptr noundef %1) #0 personality ptr @__gxx_personality_v0 {
  %3 = alloca i32, align 4
  %4 = alloca i32, align 4
  %5 = alloca ptr, align 4
  %6 = alloca %0, align 4
  %7 = alloca %1, align 4
  %8 = alloca ptr, align 4
  %9 = alloca i32, align 4
  %10 = alloca i32, align 4
  %11 = alloca i32, align 4
  store i32 %0, ptr %4, align 4, !tbaa !6
  store ptr %1, ptr %5, align 4, !tbaa !38
  call void @llvm.lifetime.start.p0(ptr %6) #12
  %12 = load i32, ptr %4, align 4, !tbaa !6
  call void @5(ptr dead_on_unwind writable sret(%0) align 4 %6, i32 noundef %12)
  call void @llvm.lifetime.start.p0(ptr %7) #12
  %13 = getelementptr inbounds nuw %1, ptr %7, i32 0, i32 0
  %14 = getelementptr inbounds nuw %0, ptr %6, i32 0, i32 0
  store ptr %14, ptr %13, align 4, !tbaa !40
  %15 = load i32, ptr %4, align 4, !tbaa !6
  invoke void @may_throw(i32 noundef %15)
          to label %16 unwind label %17
16:
  br label %30
17:
  %18 = landingpad { ptr, i32 }
          cleanup
          catch ptr @_ZTIi
  %19 = extractvalue { ptr, i32 } %18, 0
  store ptr %19, ptr %8, align 4
  %20 = extractvalue { ptr, i32 } %18, 1
  store i32 %20, ptr %9, align 4
  br label %21
21:
  %22 = load i32, ptr %9, align 4
  %23 = call i32 @llvm.eh.typeid.for.p0(ptr @_ZTIi) #12
  %24 = icmp eq i32 %22, %23
  br i1 %24, label %25, label %49
25:
  call void @llvm.lifetime.start.p0(ptr %10) #12
  %26 = load ptr, ptr %8, align 4
  %27 = call ptr @__cxa_begin_catch(ptr %26) #12
  %28 = load i32, ptr %27, align 4, !tbaa !6
  store i32 %28, ptr %10, align 4, !tbaa !6
  %29 = load i32, ptr %10, align 4, !tbaa !6
  store i32 %29, ptr %3, align 4
  store i32 1, ptr %11, align 4
  call void @__cxa_end_catch() #12
  call void @llvm.lifetime.end.p0(ptr %10) #12
  br label %47
30:
  %31 = load ptr, ptr %5, align 4, !tbaa !38
  call void @llvm.memcpy.p0.p0.i32(ptr align 4 %31, ptr align 4 %6, i32 28, i1 false), !tbaa.struct !42
  %32 = getelementptr inbounds nuw %0, ptr %6, i32 0, i32 2
  %33 = load double, ptr %32, align 4, !tbaa !43
  %34 = fcmp ogt double %33, 2.500000e+00
  br i1 %34, label %35, label %42
35:
  %36 = load i32, ptr %4, align 4, !tbaa !6
  %37 = icmp ne i32 %36, 9
  br i1 %37, label %38, label %42
38:
  %39 = getelementptr inbounds nuw %0, ptr %6, i32 0, i32 2
  %40 = load double, ptr %39, align 4, !tbaa !43
  %41 = fptosi double %40 to i32
  br label %45
42:
  %43 = load i32, ptr %4, align 4, !tbaa !6
  %44 = sub nsw i32 0, %43
  br label %45
45:
  %46 = phi i32 [ %41, %38 ], [ %44, %42 ]
  store i32 %46, ptr %3, align 4
  store i32 1, ptr %11, align 4
  br label %47
47:
  call void @_ZN5GuardD2Ev(ptr noundef nonnull align 4 dereferenceable(4) %7) #12
  call void @llvm.lifetime.end.p0(ptr %7) #12
  call void @llvm.lifetime.end.p0(ptr %6) #12
  %48 = load i32, ptr %3, align 4
  ret i32 %48
49:
  call void @_ZN5GuardD2Ev(ptr noundef nonnull align 4 dereferenceable(4) %7) #12
  call void @llvm.lifetime.end.p0(ptr %7) #12
  call void @llvm.lifetime.end.p0(ptr %6) #12
  br label %50
50:
  %51 = load ptr, ptr %8, align 4
  %52 = load i32, ptr %9, align 4
  %53 = insertvalue { ptr, i32 } poison, ptr %51, 0
  %54 = insertvalue { ptr, i32 } %53, i32 %52, 1
  resume { ptr, i32 } %54
}
define internal void @5(ptr dead_on_unwind noalias writable sret(%0) align 4 %0, i32 noundef %1) #5 {
  %3 = alloca ptr, align 4
  %4 = alloca i32, align 4
  store ptr %0, ptr %3, align 4
  store i32 %1, ptr %4, align 4, !tbaa !6
  %5 = getelementptr inbounds nuw %0, ptr %0, i32 0, i32 0
  %6 = load i32, ptr %4, align 4, !tbaa !6
  store i32 %6, ptr %5, align 4, !tbaa !45
  %7 = getelementptr inbounds nuw %0, ptr %0, i32 0, i32 1
  %8 = load i32, ptr %4, align 4, !tbaa !6
  %9 = mul nsw i32 %8, 3
  store i32 %9, ptr %7, align 4, !tbaa !46
  %10 = getelementptr inbounds nuw %0, ptr %0, i32 0, i32 2
  %11 = load i32, ptr %4, align 4, !tbaa !6
  %12 = sitofp i32 %11 to double
  %13 = fmul double %12, 5.000000e-01
  store double %13, ptr %10, align 4, !tbaa !43
  %14 = getelementptr inbounds nuw %0, ptr %0, i32 0, i32 3
  %15 = getelementptr inbounds i8, ptr %14, i32 12
  br label %16
16:
  %17 = phi ptr [ %14, %2 ], [ %18, %16 ]
  store i8 0, ptr %17, align 1, !tbaa !22
  %18 = getelementptr inbounds i8, ptr %17, i32 1
  %19 = icmp eq ptr %18, %15
  br i1 %19, label %20, label %16
20:
  ret void
}
declare void @may_throw(i32 noundef) #7
declare i32 @__gxx_personality_v0(...)
declare i32 @llvm.eh.typeid.for.p0(ptr) #10
declare ptr @__cxa_begin_catch(ptr)
declare void @__cxa_end_catch()
define linkonce_odr dso_local void @_ZN5GuardD2Ev(ptr noundef nonnull align 4 dereferenceable(4) %0) unnamed_addr #5 comdat align 2 personality ptr @__gxx_personality_v0 {
  %2 = alloca ptr, align 4
  store ptr %0, ptr %2, align 4, !tbaa !47
  %3 = load ptr, ptr %2, align 4
  %4 = getelementptr inbounds nuw %1, ptr %3, i32 0, i32 0
  %5 = load ptr, ptr %4, align 4, !tbaa !40
  invoke void @sink(ptr noundef %5)
          to label %6 unwind label %7
6:
  ret void
7:
  %8 = landingpad { ptr, i32 }
          catch ptr null
  %9 = extractvalue { ptr, i32 } %8, 0
  call void @__clang_call_terminate(ptr %9) #13
  unreachable
}
declare void @sink(ptr noundef) #7
define linkonce_odr hidden void @__clang_call_terminate(ptr noundef %0) #11 comdat {
  %2 = call ptr @__cxa_begin_catch(ptr %0) #12
  call void @_ZSt9terminatev() #13
  unreachable
}
declare void @_ZSt9terminatev()
attributes #0 = { mustprogress uwtable }
attributes #1 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
attributes #3 = { inlinehint mustprogress nounwind uwtable }
attributes #4 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #5 = { mustprogress nounwind uwtable }
attributes #6 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #7 = { }
attributes #8 = { nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #9 = { nounwind }
attributes #10 = { nounwind memory(none) }
attributes #11 = { noinline noreturn nounwind uwtable }
attributes #12 = { nounwind }
attributes #13 = { noreturn nounwind }
!llvm.errno.tbaa = !{!6}
!0 = !{i32 1, !"NumRegisterParameters", i32 0}
!1 = !{i32 1, !"wchar_size", i32 4}
!2 = !{i32 8, !"PIC Level", i32 2}
!3 = !{i32 7, !"PIE Level", i32 2}
!4 = !{i32 7, !"uwtable", i32 2}
!6 = !{!7, !7, i64 0}
!7 = !{!"int", !8, i64 0}
!8 = !{!"omnipotent char", !9, i64 0}
!9 = !{!"Simple C++ TBAA"}
!10 = !{!11, !11, i64 0}
!11 = !{!"p1 omnipotent char", !12, i64 0}
!12 = !{!"any pointer", !8, i64 0}
!13 = !{!14, !14, i64 0}
!14 = !{!"short", !8, i64 0}
!15 = distinct !{!15, !16}
!16 = !{!"llvm.loop.mustprogress"}
!17 = distinct !{!17, !16}
!18 = !{!19, !19, i64 0}
!19 = !{!"long long", !8, i64 0}
!20 = !{!21, !21, i64 0}
!21 = !{!"p1 float", !12, i64 0}
!22 = !{!8, !8, i64 0}
!23 = distinct !{!23, !16}
!24 = distinct !{!24, !16}
!25 = !{!26, !26, i64 0}
!26 = !{!"float", !8, i64 0}
!27 = distinct !{!27, !16}
!28 = !{!29, !29, i64 0}
!29 = !{!"p1 double", !12, i64 0}
!30 = !{!31, !31, i64 0}
!31 = !{!"double", !8, i64 0}
!32 = distinct !{!32, !16}
!33 = distinct !{!33, !16}
!34 = distinct !{!34, !16}
!35 = !{!36, !36, i64 0}
!36 = !{!"p1 int", !12, i64 0}
!37 = distinct !{!37, !16}
!38 = !{!39, !39, i64 0}
!39 = !{!"p1 _ZTS4Pair", !12, i64 0}
!40 = !{!41, !36, i64 0}
!41 = !{!"_ZTS5Guard", !36, i64 0}
!42 = !{i64 0, i64 4, !6, i64 4, i64 4, !6, i64 8, i64 8, !30, i64 16, i64 12, !22}
!43 = !{!44, !31, i64 8}
!44 = !{!"_ZTS4Pair", !7, i64 0, !7, i64 4, !31, i64 8, !8, i64 16}
!45 = !{!44, !7, i64 0}
!46 = !{!44, !7, i64 4}
!47 = !{!48, !48, i64 0}
!48 = !{!"p1 _ZTS5Guard", !12, i64 0}
