source_filename = "exceptions.cpp"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
$_ZN5GuardC2Ev = comdat any
$_ZN5GuardD2Ev = comdat any
$_ZTW5depth = comdat any
$__clang_call_terminate = comdat any

@depth = dso_local thread_local global [4 x i8] zeroinitializer, align 4
@_ZTIi = external constant [8 x i8], align 8
@_ZTIl = external constant [8 x i8], align 8
@.str = private unnamed_addr constant [12 x i8] c"caught %ld\0A\00", align 1
@.str.1 = private unnamed_addr constant [12 x i8] c"leaving %d\0A\00", align 1

define dso_local noundef i32 @main() noinline optnone "frame-pointer"="all" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" personality ptr @__gxx_personality_v0 {
0:
  %1 = alloca [4 x i8], align 4
  %2 = alloca [8 x i8], align 8
  %3 = alloca [4 x i8], align 4
  %4 = alloca [8 x i8], align 8
  %5 = alloca [4 x i8], align 4
  store i32 0, ptr %1, align 4
  %6 = invoke noundef i32 @_ZL7descendi(i32 noundef 1) to label %7 unwind label %8
7:
  br label %32
8:
  %aggregate = landingpad { ptr, i32 } catch ptr @_ZTIi catch ptr @_ZTIl
  %9 = extractvalue { ptr, i32 } %aggregate, 0
  %10 = extractvalue { ptr, i32 } %aggregate, 1
  store ptr %9, ptr %2, align 8
  store i32 %10, ptr %3, align 4
  br label %11
11:
  %12 = load i32, ptr %3, align 4
  %13 = call i32 @llvm.eh.typeid.for.p0(ptr @_ZTIi)
  %14 = icmp eq i32 %12, %13
  br i1 %14, label %15, label %19
15:
  %16 = load ptr, ptr %2, align 8
  %17 = call ptr @__cxa_begin_catch(ptr %16) nounwind
  %18 = load i32, ptr %17, align 4
  store i32 %18, ptr %5, align 4
  store i32 1, ptr %1, align 4
  call void @__cxa_end_catch() nounwind
  br label %32
19:
  %20 = call i32 @llvm.eh.typeid.for.p0(ptr @_ZTIl)
  %21 = icmp eq i32 %12, %20
  br i1 %21, label %22, label %34
22:
  %23 = load ptr, ptr %2, align 8
  %24 = call ptr @__cxa_begin_catch(ptr %23) nounwind
  %25 = load i64, ptr %24, align 8
  store i64 %25, ptr %4, align 8
  %26 = load i64, ptr %4, align 8
  %27 = invoke i32 (ptr, ...) @printf(ptr noundef @.str, i64 noundef %26) to label %28 unwind label %29
28:
  call void @__cxa_end_catch() nounwind
  br label %32
29:
  %aggregate.1 = landingpad { ptr, i32 } cleanup
  %30 = extractvalue { ptr, i32 } %aggregate.1, 0
  %31 = extractvalue { ptr, i32 } %aggregate.1, 1
  store ptr %30, ptr %2, align 8
  store i32 %31, ptr %3, align 4
  call void @__cxa_end_catch() nounwind
  br label %34
32:
  %33 = load i32, ptr %1, align 4
  ret i32 %33
34:
  %35 = load ptr, ptr %2, align 8
  %36 = load i32, ptr %3, align 4
  %aggregate.2 = insertvalue { ptr, i32 } poison, ptr %35, 0
  %aggregate.3 = insertvalue { ptr, i32 } %aggregate.2, i32 %36, 1
  resume { ptr, i32 } %aggregate.3
}

define internal noundef i32 @_ZL7descendi(i32 noundef %0) noinline optnone "frame-pointer"="all" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" personality ptr @__gxx_personality_v0 {
1:
  %2 = alloca [4 x i8], align 4
  %3 = alloca [4 x i8], align 4
  %4 = alloca i8, align 1
  %5 = alloca [8 x i8], align 8
  %6 = alloca [4 x i8], align 4
  %7 = alloca [4 x i8], align 4
  store i32 %0, ptr %3, align 4
  call void @_ZN5GuardC2Ev(ptr noundef nonnull %4)
  %8 = load i32, ptr %3, align 4
  call void asm sideeffect "", "r,~{dirflag},~{fpsr},~{flags}"(i32 %8)
  switch i32 0, label %9 [
    i32 1, label %23
  ]
9:
  %10 = load i32, ptr %3, align 4
  %11 = icmp eq i32 %10, 0
  br i1 %11, label %12, label %17
12:
  %13 = call ptr @__cxa_allocate_exception(i64 8) nounwind
  store i64 7, ptr %13, align 16
  invoke void @__cxa_throw(ptr %13, ptr @_ZTIl, ptr null) noreturn to label %29 unwind label %14
14:
  %aggregate = landingpad { ptr, i32 } cleanup
  %15 = extractvalue { ptr, i32 } %aggregate, 0
  %16 = extractvalue { ptr, i32 } %aggregate, 1
  store ptr %15, ptr %5, align 8
  store i32 %16, ptr %6, align 4
  call void @_ZN5GuardD2Ev(ptr noundef nonnull %4)
  br label %26
17:
  %18 = load i32, ptr %3, align 4
  %19 = sub nsw i32 %18, 1
  %20 = invoke noundef i32 @_ZL7descendi(i32 noundef %19) to label %21 unwind label %14
21:
  %22 = add nsw i32 %20, 1
  store i32 %22, ptr %2, align 4
  store i32 1, ptr %7, align 4
  br label %24
23:
  store i32 -1, ptr %2, align 4
  store i32 1, ptr %7, align 4
  br label %24
24:
  call void @_ZN5GuardD2Ev(ptr noundef nonnull %4)
  %25 = load i32, ptr %2, align 4
  ret i32 %25
26:
  %27 = load ptr, ptr %5, align 8
  %28 = load i32, ptr %6, align 4
  %aggregate.1 = insertvalue { ptr, i32 } poison, ptr %27, 0
  %aggregate.2 = insertvalue { ptr, i32 } %aggregate.1, i32 %28, 1
  resume { ptr, i32 } %aggregate.2
29:
  unreachable
}

declare i32 @__gxx_personality_v0(...)
declare ptr @__cxa_begin_catch(ptr)
declare i32 @printf(ptr noundef, ...) "frame-pointer"="all" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87"
declare void @__cxa_end_catch()

define linkonce_odr dso_local void @_ZN5GuardC2Ev(ptr noundef nonnull %0) unnamed_addr nounwind noinline optnone "frame-pointer"="all" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" comdat($_ZN5GuardC2Ev) align 2 {
1:
  %2 = alloca [8 x i8], align 8
  store ptr %0, ptr %2, align 8
  %3 = load ptr, ptr %2, align 8
  %4 = load i32, ptr @depth, align 4
  %5 = add nsw i32 %4, 1
  store i32 %5, ptr @depth, align 4
  ret void
}

declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)

define linkonce_odr dso_local void @_ZN5GuardD2Ev(ptr noundef nonnull %0) unnamed_addr nounwind noinline optnone "frame-pointer"="all" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" comdat($_ZN5GuardD2Ev) align 2 personality ptr @__gxx_personality_v0 {
1:
  %2 = alloca [8 x i8], align 8
  store ptr %0, ptr %2, align 8
  %3 = load ptr, ptr %2, align 8
  %4 = load i32, ptr @depth, align 4
  %5 = add nsw i32 %4, -1
  store i32 %5, ptr @depth, align 4
  %6 = invoke i32 (ptr, ...) @printf(ptr noundef @.str.1, i32 noundef %4) to label %7 unwind label %8
7:
  ret void
8:
  %aggregate = landingpad { ptr, i32 } catch ptr null
  %9 = extractvalue { ptr, i32 } %aggregate, 0
  %10 = extractvalue { ptr, i32 } %aggregate, 1
  call void @__clang_call_terminate(ptr noundef %9)
  unreachable
}

define linkonce_odr hidden void @__clang_call_terminate(ptr noundef %0) noreturn nounwind noinline "frame-pointer"="all" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" comdat($__clang_call_terminate) {
1:
  %2 = call ptr @__cxa_begin_catch(ptr %0) nounwind
  call void @_ZSt9terminatev() noreturn nounwind
  unreachable
}

declare void @_ZSt9terminatev()

define weak_odr hidden noundef ptr @_ZTW5depth() noinline "frame-pointer"="all" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" comdat($_ZTW5depth) {
0:
  ret ptr @depth
}

declare i32 @llvm.eh.typeid.for.p0(ptr)
!llvm.module.flags = !{!0, !1}
!0 = !{i32 8, !"PIC Level", i32 2}
!1 = !{i32 7, !"PIE Level", i32 2}
