; Each instruction is used with its feature, and not without. Generated programs run them with `-mcpu=native`.
target triple = "x86_64-unknown-linux-gnu"

; CHECK-NOT: {{(andn|blsr|blsi|bzhi|shlx|shrx|sarx|rorx|mulx|movbe)[lq]? |vfn?m|roundsd}}

; RUN: -mcpu=x86-64-v3
; CHECK-LABEL: masks:
; CHECK: andn
; CHECK: blsr
; CHECK: blsi
; CHECK: bzhi
define i64 @masks(i64 %a, i64 %b, i64 %n) {
  %inverse = xor i64 %a, -1
  %x = and i64 %inverse, %b
  %below = add i64 %x, -1
  %y = and i64 %x, %below
  %negated = sub i64 0, %y
  %z = and i64 %negated, %y
  %bit = shl i64 1, %n
  %low = add i64 %bit, -1
  %r = and i64 %z, %low
  ret i64 %r
}

; CHECK-LABEL: shifts:
; CHECK: shlx
; CHECK: shrx
; CHECK: sarx
; CHECK: rorx{{l?}} $27,
define i32 @shifts(i32 %a, i32 %b, i32 %c, i32 %d) {
  %x = shl i32 %a, %b
  %y = lshr i32 %x, %c
  %z = ashr i32 %y, %d
  %r = call i32 @llvm.fshl.i32(i32 %z, i32 %z, i32 5)
  ret i32 %r
}

; CHECK-LABEL: wide_product:
; CHECK: mulx
define i128 @wide_product(i64 %a, i64 %b) {
  %x = zext i64 %a to i128
  %y = zext i64 %b to i128
  %r = mul i128 %x, %y
  ret i128 %r
}

; CHECK-LABEL: big_endian_increment:
; CHECK-COUNT-2: movbe
define void @big_endian_increment(ptr %p) {
  %stored = load i32, ptr %p
  %old = call i32 @llvm.bswap.i32(i32 %stored)
  %new = add i32 %old, 1
  %swapped = call i32 @llvm.bswap.i32(i32 %new)
  store i32 %swapped, ptr %p
  ret void
}

; CHECK-LABEL: contracted:
; CHECK: vfnmadd231sd
; CHECK: roundsd $9,
define double @contracted(double %a, double %b, double %c) {
  %product = fmul contract double %a, %b
  %difference = fsub contract double %c, %product
  %r = call double @llvm.floor.f64(double %difference)
  ret double %r
}

; CHECK-LABEL: rounded_twice:
; CHECK: mulsd
; CHECK-NEXT: addsd
define double @rounded_twice(double %a, double %b, double %c) {
  %product = fmul double %a, %b
  %r = fadd contract double %product, %c
  ret double %r
}
