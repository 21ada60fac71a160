; A cycle of calls is not cut at an `alwaysinline` function, which may have no symbol to call.

; EXPECT: start(3) == 12

; RUN: -O0 --emit=ir
; CHECK-NOT: call i32 @{{visit|descend}}

; RUN: -O3 --emit=ir
; CHECK-NOT: call i32 @{{visit|descend}}
define i32 @start(i32 %depth) {
  %count = call i32 @visit(i32 %depth)
  ret i32 %count
}

define available_externally i32 @visit(i32 %depth) alwaysinline {
  %left = call i32 @walk(i32 %depth)
  %right = call i32 @descend(i32 %depth)
  %count = add i32 %left, %right
  ret i32 %count
}

define available_externally i32 @descend(i32 %depth) alwaysinline {
  %below = call i32 @walk_again(i32 %depth)
  %count = add i32 %below, 1
  ret i32 %count
}

define i32 @walk(i32 %depth) {
  %is.leaf = icmp eq i32 %depth, 0
  br i1 %is.leaf, label %leaf, label %inner
leaf:
  ret i32 0
inner:
  %less = sub i32 %depth, 1
  %count = call i32 @visit(i32 %less)
  ret i32 %count
}

define i32 @walk_again(i32 %depth) {
  %is.leaf = icmp slt i32 %depth, 2
  br i1 %is.leaf, label %leaf, label %inner
leaf:
  ret i32 1
inner:
  %less = sub i32 %depth, 2
  %count = call i32 @visit(i32 %less)
  ret i32 %count
}
