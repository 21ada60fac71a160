; `llvm.memcpy.inline` and `llvm.memset.inline` call nothing, whatever their length.

; EXPECT: fixed(7, 0) == 7
; EXPECT: fixed(7, 1023) == 7
; EXPECT: fixed(7, 1024) == 0
; EXPECT: variable(0, 0) == 0
; EXPECT: variable(333, 332) == 9
; EXPECT: variable(333, 333) == 0

; RUN: -O0
; CHECK-NOT: {{mem(cpy|set)}}
; CHECK: .note.GNU-stack
; RUN: -O2
; CHECK-NOT: {{mem(cpy|set)}}
; CHECK: .note.GNU-stack
; RUN: --emit=ir
; CHECK: call void @llvm.memset.inline.p0.i64(
; CHECK: call void @llvm.memcpy.inline.p0.p0.i64(

@from = global [1040 x i8] zeroinitializer, align 16
@to = global [1040 x i8] zeroinitializer, align 16

define i8 @fixed(i8 %byte, i64 %index) {
  call void @llvm.memset.inline.p0.i64(ptr align 16 @from, i8 %byte, i64 1040, i1 false)
  call void @llvm.memcpy.inline.p0.p0.i64(ptr align 16 @to, ptr align 16 @from, i64 1024, i1 false)
  %address = getelementptr i8, ptr @to, i64 %index
  %found = load i8, ptr %address
  ret i8 %found
}

define i8 @variable(i64 %length, i64 %index) {
  call void @llvm.memset.inline.p0.i64(ptr @from, i8 9, i64 1001, i1 false)
  call void @llvm.memcpy.inline.p0.p0.i64(ptr @to, ptr @from, i64 %length, i1 false)
  %address = getelementptr i8, ptr @to, i64 %index
  %found = load i8, ptr %address
  ret i8 %found
}
