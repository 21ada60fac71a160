source_filename = "sample.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

@seed = internal global [4 x i8] zeroinitializer, align 4
@main.exits = internal constant <{ ptr, ptr }> <{ ptr blockaddress(@main, %label), ptr blockaddress(@main, %label.1) }>, align 16
@.str = private unnamed_addr constant [16 x i8] c"%lu %.4f %d %d\0A\00", align 1
@.str.1 = private unnamed_addr constant [7 x i8] c"%s %d\0A\00", align 1
@names = internal constant <{ ptr, ptr }> <{ ptr @.str.2, ptr @.str.3 }>, align 16
@.str.2 = private unnamed_addr constant [5 x i8] c"even\00", align 1
@.str.3 = private unnamed_addr constant [4 x i8] c"odd\00", align 1

define internal void @start() nounwind noinline optnone "frame-pointer"="all" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" {
0:
  store volatile i32 5, ptr @seed, align 4
  ret void
}

define dso_local i32 @main() nounwind noinline optnone "frame-pointer"="all" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" {
0:
  %1 = alloca [4 x i8], align 4
  %2 = alloca [16 x i8], align 8
  %3 = alloca [24 x i8], align 8
  %4 = alloca [16 x i8], align 16
  %5 = alloca [16 x i8], align 16
  %6 = alloca [4 x i8], align 4
  %7 = alloca [4 x i8], align 4
  store i32 0, ptr %1, align 4
  %8 = load volatile i32, ptr @seed, align 4
  %9 = sext i32 %8 to i64
  %10 = sub i64 0, %9
  store i64 %10, ptr %3, align 8
  %11 = getelementptr inbounds i8, ptr %3, i64 8
  store i64 -3, ptr %11, align 8
  %12 = getelementptr inbounds i8, ptr %3, i64 16
  %13 = getelementptr inbounds i8, ptr %3, i64 24
  br label %14
14:
  %15 = phi ptr [ %12, %0 ], [ %16, %14 ]
  store i64 0, ptr %15, align 8
  %16 = getelementptr inbounds i8, ptr %15, i64 8
  %17 = icmp eq ptr %16, %13
  br i1 %17, label %18, label %14
18:
  %aggregate = call { i64, double } (ptr, ...) @sum(ptr noundef byval([24 x i8]) align 8 %3, i64 noundef -1, double noundef 2.500000e0)
  %19 = extractvalue { i64, double } %aggregate, 0
  %20 = extractvalue { i64, double } %aggregate, 1
  store i64 %19, ptr %2, align 8
  %21 = getelementptr inbounds nuw i8, ptr %2, i64 8
  store double %20, ptr %21, align 8
  store <4 x i32> <i32 1, i32 -2, i32 3, i32 4>, ptr %5, align 16
  %22 = load <4 x i32>, ptr %5, align 16
  %23 = load volatile i32, ptr @seed, align 4
  %24 = insertelement <4 x i32> poison, i32 %23, i64 0
  %25 = shufflevector <4 x i32> %24, <4 x i32> poison, <4 x i32> splat (i32 0)
  %26 = mul <4 x i32> %22, %25
  store <4 x i32> %26, ptr %4, align 16
  %27 = load <4 x i32>, ptr %4, align 16
  %28 = load <4 x i32>, ptr %4, align 16
  %29 = icmp sgt <4 x i32> %28, splat (i32 7)
  %30 = sext <4 x i1> %29 to <4 x i32>
  %31 = shufflevector <4 x i32> %27, <4 x i32> %30, <4 x i32> <i32 3, i32 2, i32 5, i32 6>
  store <4 x i32> %31, ptr %4, align 16
  store i32 2, ptr %6, align 4
  %32 = load i32, ptr %6, align 4
  %33 = atomicrmw volatile add ptr @seed, i32 %32 seq_cst, align 4
  store i32 %33, ptr %7, align 4
  %34 = load i32, ptr %7, align 4
  switch i32 %34, label %45 [
    i32 5, label %35
    i32 9, label %44
  ]
35:
  %36 = load i64, ptr %2, align 8
  %37 = getelementptr inbounds nuw i8, ptr %2, i64 8
  %38 = load double, ptr %37, align 8
  %39 = load <4 x i32>, ptr %4, align 16
  %40 = extractelement <4 x i32> %39, i32 0
  %41 = load <4 x i32>, ptr %4, align 16
  %42 = extractelement <4 x i32> %41, i32 3
  %43 = call i32 (ptr, ...) @printf(ptr noundef @.str, i64 noundef %36, double noundef %38, i32 noundef %40, i32 noundef %42)
  br label %45
44:
  store i32 1, ptr %1, align 4
  br label %59
45:
  %46 = load volatile i32, ptr @seed, align 4
  %47 = and i32 %46, 1
  %48 = sext i32 %47 to i64
  %49 = getelementptr inbounds [8 x i8], ptr @main.exits, i64 %48
  %50 = load ptr, ptr %49, align 8
  br label %61
label:
  store i32 2, ptr %1, align 4
  br label %59
label.1:
  %51 = load volatile i32, ptr @seed, align 4
  %52 = and i32 %51, 1
  %53 = sext i32 %52 to i64
  %54 = getelementptr inbounds [8 x i8], ptr @names, i64 %53
  %55 = load ptr, ptr %54, align 8
  %56 = load volatile i32, ptr @seed, align 4
  %57 = call i32 @llvm.ctpop.i32(i32 %56)
  %58 = call i32 (ptr, ...) @printf(ptr noundef @.str.1, ptr noundef %55, i32 noundef %57)
  br label %59
59:
  %60 = load i32, ptr %1, align 4
  ret i32 %60
61:
  %62 = phi ptr [ %50, %45 ]
  indirectbr ptr %62, [label %label, label %label.1]
}

define internal { i64, double } @sum(ptr noundef byval([24 x i8]) align 8 %0, ...) nounwind noinline optnone "frame-pointer"="all" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" {
1:
  %2 = alloca [16 x i8], align 8
  %3 = alloca [24 x i8], align 16
  %4 = alloca [16 x i8], align 16
  call void @llvm.va_start.p0(ptr %3)
  %5 = load i64, ptr %0, align 8
  %6 = zext i64 %5 to i128
  %7 = getelementptr inbounds i8, ptr %0, i64 8
  %8 = load i64, ptr %7, align 8
  %9 = zext i64 %8 to i128
  %10 = mul i128 %6, %9
  %11 = load i32, ptr %3, align 16
  %12 = icmp ule i32 %11, 40
  br i1 %12, label %13, label %19
13:
  %14 = getelementptr inbounds nuw i8, ptr %3, i64 16
  %15 = load ptr, ptr %14, align 16
  %16 = sext i32 %11 to i64
  %17 = getelementptr i8, ptr %15, i64 %16
  %18 = add i32 %11, 8
  store i32 %18, ptr %3, align 16
  br label %23
19:
  %20 = getelementptr inbounds nuw i8, ptr %3, i64 8
  %21 = load ptr, ptr %20, align 8
  %22 = getelementptr i8, ptr %21, i64 8
  store ptr %22, ptr %20, align 8
  br label %23
23:
  %24 = phi ptr [ %17, %13 ], [ %21, %19 ]
  %25 = load i64, ptr %24, align 8
  %26 = zext i64 %25 to i128
  %27 = add i128 %10, %26
  store i128 %27, ptr %4, align 16
  %28 = load i128, ptr %4, align 16
  %29 = lshr i128 %28, 64
  %30 = trunc i128 %29 to i64
  %31 = load i128, ptr %4, align 16
  %32 = trunc i128 %31 to i64
  %33 = xor i64 %30, %32
  store i64 %33, ptr %2, align 8
  %34 = getelementptr inbounds nuw i8, ptr %2, i64 8
  %35 = getelementptr inbounds nuw i8, ptr %3, i64 4
  %36 = load i32, ptr %35, align 4
  %37 = icmp ule i32 %36, 160
  br i1 %37, label %38, label %44
38:
  %39 = getelementptr inbounds nuw i8, ptr %3, i64 16
  %40 = load ptr, ptr %39, align 16
  %41 = sext i32 %36 to i64
  %42 = getelementptr i8, ptr %40, i64 %41
  %43 = add i32 %36, 16
  store i32 %43, ptr %35, align 4
  br label %48
44:
  %45 = getelementptr inbounds nuw i8, ptr %3, i64 8
  %46 = load ptr, ptr %45, align 8
  %47 = getelementptr i8, ptr %46, i64 8
  store ptr %47, ptr %45, align 8
  br label %48
48:
  %49 = phi ptr [ %42, %38 ], [ %46, %44 ]
  %50 = load double, ptr %49, align 8
  %51 = fdiv double %50, 8.000000e0
  store double %51, ptr %34, align 8
  call void @llvm.va_end.p0(ptr %3)
  %52 = load i64, ptr %2, align 8
  %53 = getelementptr i8, ptr %2, i64 8
  %54 = load double, ptr %53, align 8
  %aggregate = insertvalue { i64, double } poison, i64 %52, 0
  %aggregate.1 = insertvalue { i64, double } %aggregate, double %54, 1
  ret { i64, double } %aggregate.1
}

declare i32 @printf(ptr noundef, ...) "frame-pointer"="all" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87"
declare i32 @llvm.ctpop.i32(i32)
declare void @llvm.va_end.p0(ptr)
declare void @llvm.va_start.p0(ptr)
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @start, ptr null }]
!llvm.module.flags = !{!0, !1}
!0 = !{i32 8, !"PIC Level", i32 2}
!1 = !{i32 7, !"PIE Level", i32 2}
