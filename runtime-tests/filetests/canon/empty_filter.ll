; rustc writes this clause where a panic must abort. LLVM's verifier refuses it as `[]`.
; RUN: --emit=ir
; CHECK: landingpad { ptr, i32 } filter [0 x ptr] zeroinitializer

declare void @may_unwind()
declare void @abort()
declare i32 @rust_eh_personality(...)

define void @guarded() personality ptr @rust_eh_personality {
  invoke void @may_unwind() to label %done unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } filter [0 x ptr] zeroinitializer
  call void @abort()
  unreachable
done:
  ret void
}
