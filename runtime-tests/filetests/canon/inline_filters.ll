; A callee tells a breach of its own filter by a negative selector, which its caller's filter would give too.

; RUN: -O3 --emit=ir
; CHECK-LABEL: define void @with_filter(
; CHECK: invoke void @specified(
; CHECK-LABEL: define void @with_catch(
; CHECK: invoke void @may_unwind(

@int = external constant ptr
@double = external constant ptr

declare void @may_unwind()
declare void @unexpected(ptr) noreturn
declare i32 @__gxx_personality_v0(...)

define void @specified() personality ptr @__gxx_personality_v0 {
  invoke void @may_unwind() to label %done unwind label %pad
pad:
  %landed = landingpad { ptr, i32 } filter [2 x ptr] [ptr @int, ptr @double]
  %selector = extractvalue { ptr, i32 } %landed, 1
  %is.breach = icmp slt i32 %selector, 0
  br i1 %is.breach, label %breach, label %onward
breach:
  %exception = extractvalue { ptr, i32 } %landed, 0
  call void @unexpected(ptr %exception)
  unreachable
onward:
  resume { ptr, i32 } %landed
done:
  ret void
}

define void @with_filter() personality ptr @__gxx_personality_v0 {
  invoke void @specified() to label %done unwind label %pad
pad:
  %landed = landingpad { ptr, i32 } filter [1 x ptr] [ptr @int]
  br label %done
done:
  ret void
}

define void @with_catch() personality ptr @__gxx_personality_v0 {
  invoke void @specified() to label %done unwind label %pad
pad:
  %landed = landingpad { ptr, i32 } catch ptr @int
  br label %done
done:
  ret void
}
