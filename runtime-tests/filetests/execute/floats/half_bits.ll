; The old intrinsics that hold a `half` as an `i16`. 0x3e00 is 1.5, and 0xc000 is -2.

; EXPECT: widen(15872) == 1.5
define float @widen(i16 %bits) {
  %value = call float @llvm.convert.from.fp16.f32(i16 %bits)
  ret float %value
}

; EXPECT: narrow(-2.0) == -16384
define i16 @narrow(float %value) {
  %bits = call i16 @llvm.convert.to.fp16.f32(float %value)
  ret i16 %bits
}
