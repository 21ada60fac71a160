; RUN: -march=nvptx64
; CHECK-LABEL: table(
; CHECK: $table0: .branchtargets
; CHECK: brx.idx %r{{\d+}}, $table0;
define void @table(i32 %x, ptr %p) {
  switch i32 %x, label %done [ i32 0, label %a  i32 1, label %b  i32 2, label %c  i32 3, label %d ]
a:
  store i8 1, ptr %p
  br label %done
b:
  store i16 2, ptr %p
  br label %done
c:
  store i32 3, ptr %p
  br label %done
d:
  store i64 4, ptr %p
  br label %done
done:
  ret void
}

; The phis exchange their values, which takes a third register.
; CHECK-LABEL: swap(
; CHECK: $L{{\d+}}_loop:
; CHECK-COUNT-3: mov.b32 %f
; CHECK: bra $L{{\d+}}_loop;
define float @swap(float %x, float %y, ptr %flag) {
entry:
  br label %loop
loop:
  %a = phi float [ %x, %entry ], [ %b, %loop ]
  %b = phi float [ %y, %entry ], [ %a, %loop ]
  %again = load volatile i1, ptr %flag
  br i1 %again, label %loop, label %done
done:
  ret float %a
}

; CHECK-LABEL: dynamic_alloca(
; CHECK: alloca.u64 %rd{{\d}}, %rd{{\d}}, 16;
; CHECK-NEXT: cvta.local.u64
define void @dynamic_alloca(i64 %count, ptr %callee) {
  %array = alloca i32, i64 %count
  call void %callee(ptr %array)
  ret void
}
