declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()

define i32 @thread() {
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
; ERROR: 3: on a CPU, the intrinsic '@llvm.nvvm.read.ptx.sreg.tid.x' is not supported
  ret i32 %id
}
