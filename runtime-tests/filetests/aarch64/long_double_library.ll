; Every C library has these names, but only glibc has those that end in `f128`.
target triple = "aarch64-unknown-linux-musl"

; CHECK: floorl
define fp128 @rounds(fp128 %x) {
  %r = call fp128 @llvm.floor.f128(fp128 %x)
  ret fp128 %r
}
