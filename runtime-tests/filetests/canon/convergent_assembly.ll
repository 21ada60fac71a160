; Threads that part ways meet again before a barrier, so no jump goes around the join.

; RUN: -O3 --emit=ir
; CHECK: phi i1
; CHECK: asm sideeffect "bar.sync 0;", ""() convergent
target triple = "nvptx64-nvidia-cuda"

define void @meets(i1 %side, ptr %flag) {
  br i1 %side, label %left, label %right
left:
  store volatile i8 1, ptr %flag
  br label %join
right:
  %loaded = load volatile i1, ptr %flag
  br label %join
join:
  %waits = phi i1 [ true, %left ], [ %loaded, %right ]
  br i1 %waits, label %wait, label %end
wait:
  call void asm sideeffect "bar.sync 0;", ""() convergent
  br label %end
end:
  ret void
}
