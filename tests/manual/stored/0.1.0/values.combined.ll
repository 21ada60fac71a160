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

define internal void @start() nounwind "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" {
0:
  store volatile i32 5, ptr @seed, align 4, !tbaa !3
  ret void
}

define dso_local i32 @main() nounwind "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" {
0:
  %1 = alloca [24 x i8], align 8
  %2 = load volatile i32, ptr @seed, align 4, !tbaa !3
  %3 = sext i32 %2 to i64
  %4 = sub i64 0, %3
  store i64 %4, ptr %1, align 8, !tbaa !5
  %5 = getelementptr inbounds i8, ptr %1, i64 8
  store i64 -3, ptr %5, align 8, !tbaa !5
  %6 = getelementptr inbounds i8, ptr %1, i64 16
  store i64 0, ptr %6, align 8
  %aggregate = call { i64, double } (ptr, ...) @sum(ptr noundef byval([24 x i8]) align 8 %1, i64 noundef -1, double noundef 2.500000e0)
  %7 = extractvalue { i64, double } %aggregate, 0
  %8 = extractvalue { i64, double } %aggregate, 1
  %9 = load volatile i32, ptr @seed, align 4, !tbaa !3
  %10 = insertelement <4 x i32> poison, i32 %9, i64 0
  %11 = shufflevector <4 x i32> %10, <4 x i32> poison, <4 x i32> splat (i32 0)
  %12 = mul <4 x i32> %11, <i32 1, i32 -2, i32 3, i32 4>
  %13 = call <4 x i32> @minicc.mask.icmp.sgt.v4i32(<4 x i32> %12, <4 x i32> splat (i32 7))
  %14 = shufflevector <4 x i32> %12, <4 x i32> %13, <4 x i32> <i32 3, i32 2, i32 5, i32 6>
  %15 = atomicrmw volatile add ptr @seed, i32 2 seq_cst, align 4
  %16 = icmp eq i32 %15, 5
  br i1 %16, label %23, label %48
17:
  %18 = load volatile i32, ptr @seed, align 4, !tbaa !3
  %19 = and i32 %18, 1
  %20 = zext nneg i32 %19 to i64
  %21 = getelementptr inbounds [8 x i8], ptr @main.exits, i64 %20
  %22 = load ptr, ptr %21, align 8, !tbaa !7
  indirectbr ptr %22, [label %label, label %label.1]
23:
  %24 = extractelement <4 x i32> %14, i32 0
  %25 = extractelement <4 x i32> %14, i32 3
  %26 = call i32 (ptr, ...) @printf(ptr noundef @.str, i64 noundef %7, double noundef %8, i32 noundef %24, i32 noundef %25)
  br label %17
27:
  %28 = phi i32 [ 1, %48 ], [ 2, %label ], [ 0, %label.1 ]
  ret i32 %28
label:
  br label %27
label.1:
  %29 = load volatile i32, ptr @seed, align 4, !tbaa !3
  %30 = and i32 %29, 1
  %31 = zext nneg i32 %30 to i64
  %32 = getelementptr inbounds [8 x i8], ptr @names, i64 %31
  %33 = load ptr, ptr %32, align 8, !tbaa !9
  %34 = load volatile i32, ptr @seed, align 4, !tbaa !3
  %35 = lshr i32 %34, 1
  %36 = and i32 %35, 1431655765
  %37 = sub i32 %34, %36
  %38 = and i32 %37, 858993459
  %39 = lshr i32 %37, 2
  %40 = and i32 %39, 858993459
  %41 = add i32 %38, %40
  %42 = lshr i32 %41, 4
  %43 = add i32 %41, %42
  %44 = and i32 %43, 252645135
  %45 = mul i32 %44, 16843009
  %46 = lshr i32 %45, 24
  %47 = call i32 (ptr, ...) @printf(ptr noundef @.str.1, ptr noundef %33, i32 noundef %46)
  br label %27
48:
  %49 = icmp eq i32 %15, 9
  br i1 %49, label %27, label %17
}

define internal { i64, double } @sum(ptr noundef byval([24 x i8]) align 8 %0, ...) nounwind willreturn noinline "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" {
1:
  %2 = alloca [24 x i8], align 16
  call void @llvm.va_start.p0(ptr %2)
  %3 = load i64, ptr %0, align 8, !tbaa !5
  %4 = getelementptr inbounds i8, ptr %0, i64 8
  %5 = load i64, ptr %4, align 8, !tbaa !5
  %aggregate = call { i64, i64 } @minicc.umul.wide.i64(i64 %3, i64 %5)
  %6 = extractvalue { i64, i64 } %aggregate, 0
  %7 = extractvalue { i64, i64 } %aggregate, 1
  %8 = load i32, ptr %2, align 16
  %9 = icmp ult i32 %8, 41
  br i1 %9, label %10, label %16
10:
  %11 = getelementptr inbounds nuw i8, ptr %2, i64 16
  %12 = load ptr, ptr %11, align 16
  %13 = zext nneg i32 %8 to i64
  %14 = getelementptr i8, ptr %12, i64 %13
  %15 = add i32 %8, 8
  store i32 %15, ptr %2, align 16
  br label %20
16:
  %17 = getelementptr inbounds nuw i8, ptr %2, i64 8
  %18 = load ptr, ptr %17, align 8
  %19 = getelementptr i8, ptr %18, i64 8
  store ptr %19, ptr %17, align 8
  br label %20
20:
  %21 = phi ptr [ %14, %10 ], [ %18, %16 ]
  %22 = load i64, ptr %21, align 8, !tbaa !5
  %aggregate.1 = call { i64, i1 } @llvm.uadd.with.overflow.i64(i64 %6, i64 %22)
  %23 = extractvalue { i64, i1 } %aggregate.1, 0
  %24 = extractvalue { i64, i1 } %aggregate.1, 1
  %aggregate.2 = call { i64, i1 } @minicc.add.carry.i64(i64 %7, i64 0, i1 %24)
  %25 = extractvalue { i64, i1 } %aggregate.2, 0
  %26 = extractvalue { i64, i1 } %aggregate.2, 1
  %27 = xor i64 %25, %23
  %28 = getelementptr inbounds nuw i8, ptr %2, i64 4
  %29 = load i32, ptr %28, align 4
  %30 = icmp ult i32 %29, 161
  br i1 %30, label %31, label %37
31:
  %32 = getelementptr inbounds nuw i8, ptr %2, i64 16
  %33 = load ptr, ptr %32, align 16
  %34 = zext nneg i32 %29 to i64
  %35 = getelementptr i8, ptr %33, i64 %34
  %36 = add i32 %29, 16
  store i32 %36, ptr %28, align 4
  br label %41
37:
  %38 = getelementptr inbounds nuw i8, ptr %2, i64 8
  %39 = load ptr, ptr %38, align 8
  %40 = getelementptr i8, ptr %39, i64 8
  store ptr %40, ptr %38, align 8
  br label %41
41:
  %42 = phi ptr [ %35, %31 ], [ %39, %37 ]
  %43 = load double, ptr %42, align 8, !tbaa !11
  %44 = fmul double %43, 1.250000e-1
  %aggregate.3 = insertvalue { i64, double } poison, i64 %27, 0
  %aggregate.4 = insertvalue { i64, double } %aggregate.3, double %44, 1
  ret { i64, double } %aggregate.4
}

declare i32 @printf(ptr noundef, ...) "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87"
declare { i64, i1 } @llvm.uadd.with.overflow.i64(i64, i64)
declare void @llvm.va_start.p0(ptr)
declare { i64, i1 } @minicc.add.carry.i64(i64, i64, i1)
declare <4 x i32> @minicc.mask.icmp.sgt.v4i32(<4 x i32>, <4 x i32>)
declare { i64, i64 } @minicc.umul.wide.i64(i64, i64)
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @start, ptr null }]
!llvm.module.flags = !{!12, !13}
!0 = !{!"Simple C/C++ TBAA"}
!1 = !{!"omnipotent char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!2, !2, i64 0}
!4 = !{!"long", !1, i64 0}
!5 = !{!4, !4, i64 0}
!6 = !{!"any pointer", !1, i64 0}
!7 = !{!6, !6, i64 0}
!8 = !{!"p1 omnipotent char", !6, i64 0}
!9 = !{!8, !8, i64 0}
!10 = !{!"double", !1, i64 0}
!11 = !{!10, !10, i64 0}
!12 = !{i32 8, !"PIC Level", i32 2}
!13 = !{i32 7, !"PIE Level", i32 2}
