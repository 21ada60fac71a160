; Atomic loads and stores of each width and ordering.

@word = global i64 -1
@pointer = global ptr null
@float = global double 0.0

; EXPECT: widths(0x0102030405060708) == 0x50607080708ff08
define i64 @widths(i64 %x) {
  %i8 = trunc i64 %x to i8
  %i16 = trunc i64 %x to i16
  %i32 = trunc i64 %x to i32
  store atomic i8 %i8, ptr @word seq_cst, align 1
  store atomic i16 %i16, ptr getelementptr (i8, ptr @word, i64 2) release, align 2
  store atomic i32 %i32, ptr getelementptr (i8, ptr @word, i64 4) monotonic, align 4
  fence seq_cst
  %all = load atomic i64, ptr @word acquire, align 8
  ret i64 %all
}

; A sequentially consistent store is an exchange, which overwrites its register.
; EXPECT: value_survives_store(21) == 42
define i64 @value_survives_store(i64 %x) {
  store atomic i64 %x, ptr @word seq_cst, align 8
  %back = load atomic i64, ptr @word seq_cst, align 8
  %sum = add i64 %back, %x
  ret i64 %sum
}

; EXPECT: pointer_and_float(1.25) == 1.25
define double @pointer_and_float(double %x) {
  store atomic ptr @float, ptr @pointer release, align 8
  %at = load atomic ptr, ptr @pointer unordered, align 8
  store atomic double %x, ptr %at seq_cst, align 8
  fence syncscope("singlethread") acquire
  %back = load atomic volatile double, ptr @float monotonic, align 8
  ret double %back
}
