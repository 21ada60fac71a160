; A loop that tests first gets a copy of the test in front, and tests last.

; FLAGS: -O3
; EXPECT: nested(0) == 0
; EXPECT: nested(5) == 10

; RUN: --emit=ir
; CHECK-LABEL: @nested(
; CHECK-COUNT-4: icmp
define i32 @nested(i32 %n) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %inner ]
  %total = phi i32 [ 0, %entry ], [ %count, %inner ]
  %i.next = add i32 %i, 1
  %more = icmp slt i32 %i, %n
  br i1 %more, label %inner, label %done
inner:
  %j = phi i32 [ %i, %outer ], [ %j.next, %body ]
  %count = phi i32 [ %total, %outer ], [ %count.next, %body ]
  %again = icmp sgt i32 %j, 0
  br i1 %again, label %body, label %outer
body:
  %j.next = add i32 %j, -1
  %count.next = add i32 %count, 1
  br label %inner
done:
  ret i32 %total
}

; CHECK-LABEL: @synchronizes(
; CHECK-COUNT-1: call i1 @vote
define void @synchronizes(ptr %p) convergent {
  br label %test
test:
  %more = call i1 @vote()
  br i1 %more, label %body, label %done
body:
  store volatile i32 0, ptr %p
  br label %test
done:
  ret void
}

define weak i1 @vote() convergent {
  ret i1 false
}
