; Labels and comments carry the IR's names, and a loop's counter needs no copy.
; RUN: -march=nvptx64
; CHECK: .target sm_80
; CHECK-LABEL: count(
; CHECK: $L{{\d+}}_for_body:
; CHECK-NOT: mov
; CHECK: mad.lo.s32 %r{{\d+}}, %r{{\d+}}, 3, %r{{\d+}}; // %next
; CHECK-NOT: mov
; CHECK: bra $L{{\d+}}_for_body;
define i32 @count(i32 %limit) {
entry:
  br label %for.body
for.body:
  %i = phi i32 [ 1, %entry ], [ %next, %for.body ]
  %triple = mul i32 %i, 3
  %next = add i32 %triple, %limit
  %more = icmp ult i32 %next, 1000
  br i1 %more, label %for.body, label %done
done:
  ret i32 %next
}

; PTX is ASCII text, its comments too.
; CHECK-LABEL: odd_name(
; CHECK: // %\u{e9}\nexit;
define i32 @odd_name(i32 %"\C3\A9\0Aexit;") {
  ret i32 %"\C3\A9\0Aexit;"
}
