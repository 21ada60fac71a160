; What the canonical forms or a front end widened is 32-bit code again: a high half that is known takes no register.
; RUN: -march=nvptx64

; CHECK-LABEL: masked(
; CHECK-NOT: {{(and|or|xor|not)\.b64}}
; CHECK: and.b32
; CHECK-NOT: {{(and|or|xor|not)\.b64}}
define i64 @masked(i64 %a) {
  %low = trunc i64 %a to i32
  %flipped = xor i32 %low, 23
  %kept = and i32 %flipped, 112
  %wide = zext i32 %kept to i64
  ret i64 %wide
}

; CHECK-LABEL: already_widened(
; CHECK-NOT: {{(and|or|xor|not)\.b64}}
; CHECK: and.b32
; CHECK-NOT: {{(and|or|xor|not)\.b64}}
define i64 @already_widened(i64 %a) {
  %kept = and i64 %a, 112
  %flipped = xor i64 %kept, 16
  ret i64 %flipped
}

; CHECK-LABEL: widened_counter(
; CHECK-NOT: {{setp\.[a-z]+\.[sub]64|(and|or|xor)\.b64}}
; CHECK: setp.{{[a-z]+\.[su]32}}
; CHECK-NOT: {{setp\.[a-z]+\.[sub]64|(and|or|xor)\.b64|addc}}
define ptx_kernel void @widened_counter(ptr %out, i32 %n) {
entry:
  %any = icmp sgt i32 %n, 0
  %limit = zext i32 %n to i64
  br i1 %any, label %loop, label %done
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %mixed = xor i64 %i, 5
  %value = trunc i64 %mixed to i32
  %at = getelementptr inbounds i32, ptr %out, i64 %i
  store i32 %value, ptr %at
  %next = add nuw nsw i64 %i, 1
  %is_last = icmp eq i64 %next, %limit
  br i1 %is_last, label %done, label %loop
done:
  ret void
}
