; `llvm.is.constant` is answered after inlining, and the arm for the other answer goes.

; RUN: -O3 --emit=ir
define internal void @dispatch(i32 %x) {
  %known = call i1 @llvm.is.constant.i32(i32 %x)
  br i1 %known, label %early, label %late
early:
  call void @for_constants()
  ret void
late:
  call void @for_variables()
  ret void
}

; CHECK-LABEL: define void @constant(
; CHECK-NOT: @for_variables
; CHECK: @for_constants
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @constant() {
  call void @dispatch(i32 1)
  ret void
}

; CHECK-LABEL: define void @variable(
; CHECK-NOT: @for_constants
; CHECK: @for_variables
; CHECK-NEXT: ret void
; CHECK-NEXT: }
define void @variable(i32 %x) {
  call void @dispatch(i32 %x)
  ret void
}

; CHECK-LABEL: define i64 @known_size(
; CHECK: ret i64 7
define i64 @known_size() {
  %v = alloca [10 x i8]
  %inside = getelementptr i8, ptr %v, i64 3
  %size = call i64 @llvm.objectsize.i64.p0(ptr %inside, i1 false, i1 true, i1 false)
  ret i64 %size
}

; CHECK-LABEL: define i64 @unknown_size(
; CHECK: ret i64 -1
define i64 @unknown_size(ptr %p) {
  %size = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 true, i1 false)
  ret i64 %size
}

declare void @for_constants()
declare void @for_variables()
declare i1 @llvm.is.constant.i32(i32)
declare i64 @llvm.objectsize.i64.p0(ptr, i1, i1, i1)
