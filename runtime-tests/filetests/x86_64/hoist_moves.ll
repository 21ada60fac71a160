; The moves of an edge go before its branch, unless the other way needs their registers.

; CHECK-LABEL: register_is_free:
; CHECK: movl $7, %eax
; CHECK-NEXT: cmpq
; CHECK-NOT: jmp
define i64 @register_is_free(i64 %x, ptr %p) {
entry:
  %is_large = icmp ugt i64 %x, 5
  br i1 %is_large, label %done, label %load
load:
  %loaded = load volatile i64, ptr %p
  br label %done
done:
  %result = phi i64 [ 7, %entry ], [ %loaded, %load ]
  store volatile i64 %result, ptr %p
  ret i64 %result
}

; EXPECT: register_is_needed(2) == 6
; EXPECT: register_is_needed(6) == 7
; CHECK-LABEL: register_is_needed:
; CHECK-NOT: $7
; CHECK: {{j[a-z]+ }}
; CHECK: movl $7, %eax
@cell = internal global i64 3
define i64 @register_is_needed(i64 %x) {
entry:
  %loaded = load volatile i64, ptr @cell
  %is_large = icmp ugt i64 %x, 5
  br i1 %is_large, label %done, label %scale
scale:
  store volatile i64 %x, ptr @cell
  %product = mul i64 %loaded, %x
  br label %done
done:
  %result = phi i64 [ 7, %entry ], [ %product, %scale ]
  store volatile i64 %result, ptr @cell
  ret i64 %result
}
