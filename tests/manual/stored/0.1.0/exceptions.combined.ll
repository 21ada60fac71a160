source_filename = "exceptions.cpp"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
$_ZN5GuardD2Ev = comdat any
$_ZTW5depth = comdat any
$__clang_call_terminate = comdat any

@depth = dso_local thread_local global [4 x i8] zeroinitializer, align 4
@_ZTIi = external constant [8 x i8], align 8
@_ZTIl = external constant [8 x i8], align 8
@.str = private unnamed_addr constant [12 x i8] c"caught %ld\0A\00", align 1
@.str.1 = private unnamed_addr constant [12 x i8] c"leaving %d\0A\00", align 1

define dso_local noundef i32 @main() "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" personality ptr @__gxx_personality_v0 {
0:
  %1 = invoke noundef i32 @_ZL7descendi(i32 noundef 1) to label %2 unwind label %3
2:
  br label %8
3:
  %aggregate = landingpad { ptr, i32 } catch ptr @_ZTIi catch ptr @_ZTIl
  %4 = extractvalue { ptr, i32 } %aggregate, 0
  %5 = extractvalue { ptr, i32 } %aggregate, 1
  %6 = call i32 @llvm.eh.typeid.for.p0(ptr @_ZTIi)
  %7 = icmp eq i32 %5, %6
  br i1 %7, label %10, label %12
8:
  %9 = phi i32 [ 0, %2 ], [ 1, %10 ], [ 0, %21 ]
  ret i32 %9
10:
  %11 = tail call ptr @__cxa_begin_catch(ptr %4) nounwind
  tail call void @__cxa_end_catch() nounwind
  br label %8
12:
  %13 = call i32 @llvm.eh.typeid.for.p0(ptr @_ZTIl)
  %14 = icmp eq i32 %5, %13
  br i1 %14, label %15, label %19
15:
  %16 = tail call ptr @__cxa_begin_catch(ptr %4) nounwind
  %17 = load i64, ptr %16, align 8, !tbaa !3
  %18 = invoke i32 (ptr, ...) @printf(ptr noundef @.str, i64 noundef %17) to label %21 unwind label %22
19:
  %20 = phi ptr [ %4, %12 ], [ %23, %22 ]
  call void @_Unwind_Resume(ptr %20) nounwind
  unreachable
21:
  tail call void @__cxa_end_catch() nounwind
  br label %8
22:
  %aggregate.1 = landingpad { ptr, i32 } cleanup
  %23 = extractvalue { ptr, i32 } %aggregate.1, 0
  %24 = extractvalue { ptr, i32 } %aggregate.1, 1
  tail call void @__cxa_end_catch() nounwind
  br label %19
}

define internal noundef i32 @_ZL7descendi(i32 noundef %0) noinline "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" personality ptr @__gxx_personality_v0 {
1:
  %2 = alloca i8, align 1
  %3 = load i32, ptr @depth, align 4, !tbaa !5
  %4 = add nsw i32 %3, 1
  store i32 %4, ptr @depth, align 4, !tbaa !5
  call void asm sideeffect "", "r,~{dirflag},~{fpsr},~{flags}"(i32 %0)
  %5 = icmp eq i32 %0, 0
  br i1 %5, label %6, label %8
6:
  %7 = tail call ptr @__cxa_allocate_exception(i64 8) nounwind
  store i64 7, ptr %7, align 16, !tbaa !3
  invoke void @__cxa_throw(ptr %7, ptr @_ZTIl, ptr null) noreturn to label %11 unwind label %23
8:
  %9 = add nsw i32 %0, -1
  %10 = invoke noundef i32 @_ZL7descendi(i32 noundef %9) to label %14 unwind label %26
11:
  unreachable
12:
  %13 = phi ptr [ %24, %23 ], [ %27, %26 ]
  call void @_ZN5GuardD2Ev(ptr noundef nonnull %2)
  call void @_Unwind_Resume(ptr %13) nounwind
  unreachable
14:
  %15 = add nsw i32 %10, 1
  %16 = load i32, ptr @depth, align 4, !tbaa !5
  %17 = add nsw i32 %16, -1
  store i32 %17, ptr @depth, align 4, !tbaa !5
  %18 = invoke i32 (ptr, ...) @printf(ptr noundef @.str.1, i32 noundef %16) to label %19 unwind label %20
19:
  ret i32 %15
20:
  %aggregate = landingpad { ptr, i32 } catch ptr null
  %21 = extractvalue { ptr, i32 } %aggregate, 0
  %22 = extractvalue { ptr, i32 } %aggregate, 1
  tail call void @__clang_call_terminate(ptr noundef %21)
  unreachable
23:
  %aggregate.1 = landingpad { ptr, i32 } cleanup
  %24 = extractvalue { ptr, i32 } %aggregate.1, 0
  %25 = extractvalue { ptr, i32 } %aggregate.1, 1
  br label %12
26:
  %aggregate.2 = landingpad { ptr, i32 } cleanup
  %27 = extractvalue { ptr, i32 } %aggregate.2, 0
  %28 = extractvalue { ptr, i32 } %aggregate.2, 1
  br label %12
}

declare i32 @__gxx_personality_v0(...)
declare ptr @__cxa_begin_catch(ptr)
declare i32 @printf(ptr noundef, ...) "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87"
declare void @__cxa_end_catch()
declare void @_ZN5GuardC2Ev(ptr noundef nonnull)
declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)

define linkonce_odr dso_local void @_ZN5GuardD2Ev(ptr noundef nonnull %0) unnamed_addr nounwind "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" comdat($_ZN5GuardD2Ev) align 2 personality ptr @__gxx_personality_v0 {
1:
  %2 = load i32, ptr @depth, align 4, !tbaa !5
  %3 = add nsw i32 %2, -1
  store i32 %3, ptr @depth, align 4, !tbaa !5
  %4 = invoke i32 (ptr, ...) @printf(ptr noundef @.str.1, i32 noundef %2) to label %5 unwind label %6
5:
  ret void
6:
  %aggregate = landingpad { ptr, i32 } catch ptr null
  %7 = extractvalue { ptr, i32 } %aggregate, 0
  %8 = extractvalue { ptr, i32 } %aggregate, 1
  tail call void @__clang_call_terminate(ptr noundef %7)
  unreachable
}

define linkonce_odr hidden void @__clang_call_terminate(ptr noundef %0) noreturn nounwind noinline "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" comdat($__clang_call_terminate) {
1:
  %2 = tail call ptr @__cxa_begin_catch(ptr %0) nounwind
  tail call void @_ZSt9terminatev() noreturn nounwind
  unreachable
}

declare void @_ZSt9terminatev()

define weak_odr hidden noundef ptr @_ZTW5depth() "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" comdat($_ZTW5depth) {
0:
  ret ptr @depth
}

declare void @_Unwind_Resume()
declare i32 @llvm.eh.typeid.for.p0(ptr)
!llvm.module.flags = !{!6, !7}
!0 = !{!"Simple C++ TBAA"}
!1 = !{!"omnipotent char", !0, i64 0}
!2 = !{!"long", !1, i64 0}
!3 = !{!2, !2, i64 0}
!4 = !{!"int", !1, i64 0}
!5 = !{!4, !4, i64 0}
!6 = !{i32 8, !"PIC Level", i32 2}
!7 = !{i32 7, !"PIE Level", i32 2}
