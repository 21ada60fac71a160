; Every kind of instruction, as the printer writes it.
target datalayout = "e-m:e-p270:32:32-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @integers(i32 noundef range(i32 0, 9) %a, i32 %b, i200 %wide, i1 zeroext %c) nounwind memory(none) {
entry:
  %sum = add nuw nsw i32 %a, -7
  %quotient = sdiv exact i32 %sum, %b
  %both = or disjoint i32 %a, %b
  %huge = mul i200 %wide, 340282366920938463463374607431768211456
  %low = trunc nuw i200 %huge to i32
  %long = zext nneg i32 %low to i64
  %less = icmp samesign ult i32 %a, 3
  %chosen = select i1 %less, i32 %both, i32 undef
  %frozen = freeze i32 %chosen
  %zeros = call i32 @llvm.ctlz.i32(i32 %frozen, i1 true)
  %magnitude = call i32 @llvm.abs.i32(i32 %frozen, i1 false)
  %turned = call i32 @llvm.fshl.i32(i32 %a, i32 %a, i32 %b)
  %clamped = call i32 @llvm.sadd.sat.i32(i32 %a, i32 %b)
  %order = call i8 @llvm.ucmp.i8.i32(i32 %a, i32 %b)
  %aggregate = call { i32, i1 } @llvm.smul.with.overflow.i32(i32 %a, i32 %b)
  %product = extractvalue { i32, i1 } %aggregate, 0
  %overflows = extractvalue { i32, i1 } %aggregate, 1
  %aggregate.1 = call { i32, i1 } @minicc.add.carry.i32(i32 %a, i32 %b, i1 %c)
  %total = extractvalue { i32, i1 } %aggregate.1, 0
  %carry = extractvalue { i32, i1 } %aggregate.1, 1
  %aggregate.2 = call { i32, i32 } @minicc.umul.wide.i32(i32 %a, i32 %b)
  %bottom = extractvalue { i32, i32 } %aggregate.2, 0
  %top = extractvalue { i32, i32 } %aggregate.2, 1
  %packed = call i48 @minicc.pack.i48.i32.i32(i32 %bottom, i32 %top)
  ret i32 %zeros
}

define void @floats(float %x, double %y, <4 x float> %v, ptr %p) "target-cpu"="x86-64" "target-features"="+sse2" {
entry:
  %sum = fadd fast float %x, 1.500000e0
  %tenth = fmul nnan nsz float %x, 0x3FB99999A0000000
  %signalling = fsub float %x, 0xFFF0000020000000
  %negated = fneg double -0.000000e0
  %unordered = fcmp ninf uno double %y, 0x7FF0000000000000
  %longer = fpext float %x to double
  %fused = call contract double @llvm.fmuladd.f64(double %y, double %y, double %y)
  %power = call double @llvm.powi.f64.i32(double %y, i32 3)
  %whole = call double @llvm.trunc.f64(double %y)
  %is_nan = call i1 @llvm.is.fpclass.f32(float %x, i32 3)
  %saturated = call i8 @llvm.fptosi.sat.i8.f32(float %x)
  %lanes = call reassoc float @llvm.vector.reduce.fadd.v4f32(float %x, <4 x float> %v)
  %most = call float @llvm.vector.reduce.fmax.v4f32(<4 x float> %v)
  store half 0xH3C00, ptr %p, align 2
  store bfloat 0xR3F80, ptr %p, align 2
  store x86_fp80 0xK3FFF8000000000000000, ptr %p, align 16
  store fp128 0xL00000000000000013FFF000000000000, ptr %p, align 16
  ret void
}

define <2 x ptr> @vectors(<2 x i32> %v, <2 x ptr> %pointers, <2 x i64> %indices) {
entry:
  %lane = extractelement <2 x i32> %v, i64 1
  %changed = insertelement <2 x i32> splat (i32 5), i32 %lane, i8 0
  %mixed = shufflevector <2 x i32> %v, <2 x i32> poison, <3 x i32> <i32 1, i32 poison, i32 0>
  %bits = bitcast <2 x i32> %changed to i64
  %moved = getelementptr inbounds nuw [12 x i8], <2 x ptr> %pointers, <2 x i64> %indices
  ret <2 x ptr> %moved
}

define void @memory(ptr sret(i8) noalias %out, ptr byval([24 x i8]) align 8 %in, i64 %n, ...) "frame-pointer"="all" {
entry:
  %list = alloca [24 x i8], align 16
  %many = alloca [4 x i8], i64 %n, align 4
  call void @llvm.lifetime.start.p0(ptr %list)
  call void @llvm.va_start.p0(ptr %list)
  %next = va_arg ptr %list, i32
  %field = getelementptr nusw i8, ptr %in, i64 -4
  %small = load volatile i8, ptr %field, align 1, !tbaa !2, !range !3, !noundef !4
  %shared = load atomic i32, ptr %in acquire, align 4
  store atomic volatile i32 %shared, ptr inttoptr (i64 4096 to ptr) seq_cst, align 4
  %old = atomicrmw volatile umax ptr %in, i32 1 monotonic, align 4
  %aggregate = cmpxchg ptr %in, ptr null, ptr %out acq_rel acquire, align 8
  %seen = extractvalue { ptr, i1 } %aggregate, 0
  %swapped = extractvalue { ptr, i1 } %aggregate, 1
  fence syncscope("singlethread") release
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %out, ptr align 8 %in, i64 24, i1 false)
  call void @llvm.memset.p0.i64(ptr %many, i8 0, i64 %n, i1 true)
  call void @llvm.prefetch.p0(ptr %in, i32 0, i32 3, i32 1)
  %size = call i64 @llvm.objectsize.i64.p0(ptr %in, i1 false, i1 true, i1 false)
  %stack = call ptr @llvm.stacksave.p0()
  %caller = call ptr @llvm.returnaddress(i32 0)
  %kept = call i32 asm sideeffect "", "=r,=*m,0,~{memory}"(ptr elementtype(i8) %out, i32 %next)
  ret void
}

define internal fastcc i32 @control(i32 %x, i1 %c) cold noinline {
entry:
  switch i32 %x, label %"odd name" [
    i32 1, label %join
    i32 2, label %join
  ], !prof !5
"odd name":
  br i1 %c, label %join, label %computed
computed:
  indirectbr ptr blockaddress(@control, %dead), [label %dead]
dead:
  unreachable
join:
  %"1" = phi i32 [ 7, %entry ], [ 7, %entry ], [ %x, %"odd name" ]
  %again = musttail call fastcc i32 @control(i32 %"1", i1 %c)
  ret i32 %again
}

!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!1, !1, i64 0}
!3 = !{i8 0, i8 2}
!4 = !{}
!5 = !{!"branch_weights", i32 1, i32 -1, i32 3}
