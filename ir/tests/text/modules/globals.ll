; Each `; =>` gives a line of the printed module, in order.
source_filename = "a \22b\22.c"
; => $shared = comdat any
$shared = comdat any

%outer = type { i8, %inner, [2 x ptr] }
%inner = type <{ i8, i16 }>
%unknown = type opaque

; => @nested = global <{ [4 x i8], [4 x i8], ptr, [8 x i8] }> <{ [4 x i8] c"\01\02\03\00", [4 x i8] zeroinitializer, ptr getelementptr (i8, ptr @nested, i64 2), [8 x i8] zeroinitializer }>, align 16
@nested = global %outer { i8 1, %inner <{ i8 2, i16 3 }>, [2 x ptr] [ptr getelementptr (%outer, ptr @nested, i32 0, i32 1, i32 1), ptr null] }
; => @"0" = private unnamed_addr constant [4 x i8] c"a\5C\0A\00", section "text", align 1
@0 = private unnamed_addr constant [4 x i8] c"a\\\0A\00", section "text"
; => @huge = common global [4000000000000 x i8] zeroinitializer, align 4
@huge = common global [1000000000000 x i32] zeroinitializer
; => @elsewhere = external global [0 x i8], align 1
@elsewhere = external global %unknown
; => @maybe = extern_weak hidden thread_local(initialexec) global [4 x i8], align 4
@maybe = extern_weak hidden thread_local(initialexec) global i32
; => @shared = linkonce_odr dso_local global [1 x i8] c"\0D", comdat($shared), align 1
@shared = linkonce_odr dso_local local_unnamed_addr global <4 x i1> <i1 true, i1 false, i1 true, i1 true>, comdat, !note !0
; => @relative = constant i32 trunc (i64 sub (i64 ptrtoint (ptr @"0" to i64), i64 ptrtoint (ptr @relative to i64)) to i32), align 4
@relative = constant [1 x i32] [i32 trunc (i64 sub (i64 ptrtoint (ptr @0 to i64), i64 ptrtoint (ptr @relative to i64)) to i32)]
; => @numbers = global [12 x i8] c"\00\00\C0?\FF\00\00\00\FF\FF\FF\FF", align 8
@numbers = global { float, i32, i32 } { float 1.5, i32 u0xFF, i32 s0xFF }
; => @inside = weak alias i8, getelementptr (i8, ptr @numbers, i64 4)
@inside = weak alias i32, getelementptr inbounds (i32, ptr @numbers, i64 1)
; => @labels = constant ptr blockaddress(@start, %label), align 8
@labels = constant ptr blockaddress(@start, %5)

; => define protected void @start() unnamed_addr nounwind memory(read) uwtable section ".init" align 32 {
define protected void @"\01start"() unnamed_addr #0 section ".init" align 32 !note !0 {
  br label %5
5:
  ret void
}

; => @llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 101, ptr @start, ptr @shared }]
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 101, ptr @"\01start", ptr @shared }]
; => @llvm.compiler.used = appending global [1 x ptr] [ptr @"0"], section "llvm.metadata"
@llvm.compiler.used = appending global [1 x ptr] [ptr @0], section "llvm.metadata"

attributes #0 = { nounwind uwtable(sync) memory(read, argmem: none) "no-trapping-math"="true" }
!0 = !{}
