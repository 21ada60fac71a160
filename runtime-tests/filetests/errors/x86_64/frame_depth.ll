declare ptr @llvm.frameaddress.p0(i32)

define ptr @far_up() {
  %frame = call ptr @llvm.frameaddress.p0(i32 1025)
  ; ERROR: 3: looking more than 1024 frames up is not supported
  ret ptr %frame
}
