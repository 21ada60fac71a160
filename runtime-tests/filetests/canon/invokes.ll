; RUN: -O3 --emit=ir

@inner_type = external constant i8
@outer_type = external constant i8

declare void @throws()
declare void @calm() nounwind
declare void @barrier() noduplicate nounwind
declare i32 @personality(...)
declare i32 @other_personality(...)

; CHECK-LABEL: @callee_does_not_unwind(
; CHECK: call void @calm()
; CHECK-NOT: landingpad
define i32 @callee_does_not_unwind() personality ptr @personality {
  invoke void @calm() to label %done unwind label %pad
done:
  ret i32 0
pad:
  landingpad { ptr, i32 } catch ptr null
  ret i32 1
}

; CHECK-LABEL: @pad_only_resumes(
; CHECK: call void @throws()
; CHECK: invoke void @throws()
; CHECK: landingpad { ptr, i32 } cleanup
; CHECK: call void @calm()
define void @pad_only_resumes() personality ptr @personality {
  invoke void @throws() to label %again unwind label %idle
again:
  invoke void @throws() to label %done unwind label %busy
done:
  ret void
idle:
  %first = landingpad { ptr, i32 } cleanup
  br label %leave
busy:
  %second = landingpad { ptr, i32 } cleanup
  call void @calm()
  br label %leave
leave:
  %either = phi { ptr, i32 } [ %first, %idle ], [ %second, %busy ]
  resume { ptr, i32 } %either
}

define linkonce_odr void @catches() personality ptr @personality {
  call void @throws()
  call void @calm()
  invoke void @throws() to label %done unwind label %pad
pad:
  %caught = landingpad { ptr, i32 } catch ptr @inner_type
  %selector = extractvalue { ptr, i32 } %caught, 1
  %own = call i32 @llvm.eh.typeid.for.p0(ptr @inner_type)
  %matches = icmp eq i32 %selector, %own
  br i1 %matches, label %done, label %leave
leave:
  resume { ptr, i32 } %caught
done:
  ret void
}

; CHECK-LABEL: @inlines_through_invoke(
; CHECK: invoke void @throws()
; CHECK: call void @calm()
; CHECK: landingpad { ptr, i32 } cleanup catch ptr @inner_type filter [1 x ptr] [ptr @outer_type]
; CHECK-NOT: resume
define i32 @inlines_through_invoke() personality ptr @personality {
  invoke void @catches() to label %done unwind label %pad
done:
  ret i32 0
pad:
  landingpad { ptr, i32 } cleanup filter [1 x ptr] [ptr @outer_type]
  ret i32 1
}

; CHECK-LABEL: @gains_a_personality() personality ptr @personality
; CHECK: resume
define void @gains_a_personality() {
  call void @catches()
  ret void
}

; CHECK-LABEL: @has_another_personality(
; CHECK: call void @catches()
define void @has_another_personality() personality ptr @other_personality {
  call void @catches()
  ret void
}

define internal void @unique() {
  call void @barrier()
  ret void
}

; CHECK-LABEL: @copies_no_noduplicate_call(
; CHECK-COUNT-2: call void @unique()
; CHECK: phi i32
; CHECK-COUNT-1: call void @barrier()
define void @copies_no_noduplicate_call() {
entry:
  call void @unique()
  call void @unique()
  br label %loop
loop:
  %round = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @barrier()
  %next = add i32 %round, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %done
done:
  ret void
}

declare i32 @llvm.eh.typeid.for.p0(ptr)
