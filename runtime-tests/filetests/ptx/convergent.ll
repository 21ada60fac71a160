; Every thread of the warp must reach the shuffle, though only some use it, and the vote must stay behind its branch.
; RUN: -march=nvptx64
; CHECK: shfl.sync.down.b32
; CHECK: bra
; CHECK-COUNT-1: vote.sync.ballot.b32
; CHECK: bar.sync 0;
; CHECK-NOT: bar.sync
define i32 @convergent(i32 %x) {
entry:
  %other = call i32 @llvm.nvvm.shfl.sync.down.i32(i32 -1, i32 %x, i32 1, i32 31)
  %is_small = icmp ult i32 %x, 16
  br i1 %is_small, label %small, label %done
small:
  %votes = call i32 @llvm.nvvm.vote.ballot.sync(i32 %other, i1 true)
  br label %done
done:
  %result = phi i32 [ %votes, %small ], [ 0, %entry ]
  tail call void @llvm.nvvm.barrier0()
  ret i32 %result
}

declare i32 @llvm.nvvm.shfl.sync.down.i32(i32, i32, i32, i32)
declare i32 @llvm.nvvm.vote.ballot.sync(i32, i1)
declare void @llvm.nvvm.barrier0()
