; IR as clang 14 writes it: typed pointers, casts between them, and numbered values.

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

%struct.node = type { i32, %struct.node*, i32 (i32)* }

@tail = internal global %struct.node { i32 7, %struct.node* null, i32 (i32)* @square }, align 8
@head = dso_local global %struct.node { i32 3, %struct.node* @tail, i32 (i32)* null }, align 8
@erased = dso_local global i8* bitcast (%struct.node* @head to i8*), align 8
@.str = private unnamed_addr constant [7 x i8] c"%d %d\0A\00", align 1

define internal i32 @square(i32 noundef %0) #0 {
  %2 = mul nsw i32 %0, %0
  ret i32 %2
}

; STDOUT: 1 49
define dso_local i32 @main(i32 noundef %0, i8** nocapture noundef readnone %1) local_unnamed_addr #0 {
  %3 = alloca %struct.node, align 8
  %4 = bitcast %struct.node* %3 to i8*
  call void @llvm.lifetime.start.p0i8(i64 24, i8* nonnull %4)
  %5 = load i8*, i8** @erased, align 8, !tbaa !0
  call void @llvm.memcpy.p0i8.p0i8.i64(i8* align 8 %4, i8* align 8 %5, i64 24, i1 false)
  %6 = getelementptr inbounds %struct.node, %struct.node* %3, i64 0, i32 1
  %7 = load %struct.node*, %struct.node** %6, align 8
  %8 = getelementptr inbounds %struct.node, %struct.node* %7, i64 0, i32 2
  %9 = load i32 (i32)*, i32 (i32)** %8, align 8
  %10 = load i32, i32* getelementptr inbounds (%struct.node, %struct.node* @tail, i64 0, i32 0), align 8
  %11 = call i32 %9(i32 noundef %10)
  %12 = call i32 (i8*, ...) @printf(i8* getelementptr inbounds ([7 x i8], [7 x i8]* @.str, i64 0, i64 0), i32 %0, i32 %11)
  call void @llvm.lifetime.end.p0i8(i64 24, i8* nonnull %4)
  ret i32 0
}

declare i32 @printf(i8* nocapture noundef readonly, ...)
declare void @llvm.memcpy.p0i8.p0i8.i64(i8* noalias nocapture writeonly, i8* noalias nocapture readonly, i64, i1 immarg)
declare void @llvm.lifetime.start.p0i8(i64 immarg, i8* nocapture)
declare void @llvm.lifetime.end.p0i8(i64 immarg, i8* nocapture)

attributes #0 = { nounwind uwtable "frame-pointer"="none" "target-cpu"="x86-64" }

!0 = !{!1, !1, i64 0}
!1 = !{!"any pointer", !2, i64 0}
!2 = !{!"Simple C/C++ TBAA"}
