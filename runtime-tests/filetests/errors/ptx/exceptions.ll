; RUN: -march=nvptx64
declare void @g()
define void @f() personality ptr @g {
  invoke void @g() to label %done unwind label %caught
; ERROR: 3: `invoke` is not supported
done:
  ret void
caught:
  %exception = landingpad { ptr, i32 } cleanup
  ret void
}
