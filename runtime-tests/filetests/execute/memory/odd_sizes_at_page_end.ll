; Accesses of odd sizes end exactly at an inaccessible page, so one byte too many is a crash.
; NO-INTERPRETER: it has no mmap

define internal ptr @end_of_page() noinline {
  %pages = call ptr @mmap(ptr null, i64 8192, i32 3, i32 34, i32 -1, i64 0)
  %end = getelementptr i8, ptr %pages, i64 4096
  call i32 @mprotect(ptr %end, i64 4096, i32 0)
  %last = getelementptr i64, ptr %end, i64 -1
  store i64 -8613303245920329199, ptr %last ; The bytes 11 22 33 44 55 66 77 88.
  ret ptr %end
}

; EXPECT: load_i24() == -7833754
define i64 @load_i24() {
  %end = call ptr @end_of_page()
  %at = getelementptr i8, ptr %end, i64 -3
  %value = load i24, ptr %at, align 1
  %wide = sext i24 %value to i64
  ret i64 %wide
}

; EXPECT: load_i48() == 0x887766554433
define i64 @load_i48() {
  %end = call ptr @end_of_page()
  %at = getelementptr i8, ptr %end, i64 -6
  %value = load i48, ptr %at, align 1
  %wide = zext i48 %value to i64
  ret i64 %wide
}

; EXPECT: store_i56(-2) == -495
define i64 @store_i56(i64 %x) {
  %end = call ptr @end_of_page()
  %at = getelementptr i8, ptr %end, i64 -7
  %value = trunc i64 %x to i56
  store i56 %value, ptr %at, align 1
  %last = getelementptr i64, ptr %end, i64 -1
  %word = load volatile i64, ptr %last
  ret i64 %word
}

; EXPECT: load_short_vector() == 0x32ff
define i32 @load_short_vector() {
  %end = call ptr @end_of_page()
  %at = getelementptr i8, ptr %end, i64 -6
  %vector = load <3 x i16>, ptr %at, align 2
  %sum = call i16 @llvm.vector.reduce.add.v3i16(<3 x i16> %vector)
  %wide = zext i16 %sum to i32
  ret i32 %wide
}

; A byte operand cannot be folded into a 32-bit instruction, nor a float into a 16-byte one.
; EXPECT: folded_operands(3) == 0x87766ed
define i32 @folded_operands(i32 %x) {
  %end = call ptr @end_of_page()
  %byte_at = getelementptr i8, ptr %end, i64 -1
  %float_at = getelementptr float, ptr %end, i64 -1
  %factor = trunc i32 %x to i8
  %byte = load i8, ptr %byte_at
  %product = mul i8 %byte, %factor
  %float = load float, ptr %float_at
  %negated = fneg float %float
  %bits = bitcast float %negated to i32
  %wide = zext i8 %product to i32
  %sum = add i32 %bits, %wide
  ret i32 %sum
}

declare ptr @mmap(ptr, i64, i32, i32, i32, i64)
declare i32 @mprotect(ptr, i64, i32)
declare i16 @llvm.vector.reduce.add.v3i16(<3 x i16>)
