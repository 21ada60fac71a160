; Empty inline assembly passes tied operands through unchanged.

; EXPECT: tied(20, 3) == -17
define i64 @tied(i64 %x, i64 %y) {
  %hidden = call i64 asm "", "=r,0,~{dirflag},~{fpsr},~{flags}"(i64 %x)
  %pair = call { i64, i64 } asm sideeffect "", "=r,=r,1,0"(i64 %hidden, i64 %y)
  %first = extractvalue { i64, i64 } %pair, 0
  %second = extractvalue { i64, i64 } %pair, 1
  %difference = sub i64 %first, %second
  ret i64 %difference
}

; EXPECT: tied_byte(0x1ff) == 255
define i64 @tied_byte(i64 %x) {
  %byte = trunc i64 %x to i8
  %hidden = call i8 asm "", "=r,0"(i8 %byte)
  %wide = zext i8 %hidden to i64
  ret i64 %wide
}

; EXPECT: memory(8) == 8
define i64 @memory(i64 %x) {
  %slot = alloca i64
  store i64 %x, ptr %slot
  call void asm sideeffect "", "r,~{memory},~{dirflag},~{fpsr},~{flags}"(ptr %slot)
  call void asm sideeffect "", "=*m,*m"(ptr elementtype(i64) %slot, ptr elementtype(i64) %slot)
  call void asm sideeffect "", "imr,~{memory}"(i64 5)
  call void asm sideeffect "", "~{memory}"()
  %back = load i64, ptr %slot
  ret i64 %back
}

define i64 @difference(i64 %a, i64 %b) noinline {
  %difference = sub i64 %a, %b
  ret i64 %difference
}

; An output with no input is arbitrary, but it is one value.
; EXPECT: arbitrary_twice(1, 2) == 0
define i64 @arbitrary_twice(i64 %a, i64 %b) {
  %arbitrary = call i64 asm "", "=r"()
  %zero = call i64 @difference(i64 %arbitrary, i64 %arbitrary)
  ret i64 %zero
}

; This is clang's form of `"+r,m"` for an aggregate. The input is the object, and not its address.
; EXPECT: tied_object(8) == 8
define i64 @tied_object(i64 %x) {
  %object = alloca [3 x i64]
  store i64 %x, ptr %object
  call void asm sideeffect "", "=*r|m,*0,~{memory}"(ptr elementtype([3 x i64]) %object, ptr elementtype([3 x i64]) %object)
  %back = load i64, ptr %object
  ret i64 %back
}

; EXPECT: tied_to_narrower_memory(0x1234) == -204
define i64 @tied_to_narrower_memory(i32 %x) {
  %slot = alloca i64
  store i64 -1, ptr %slot
  call void asm sideeffect "", "=*rm,0"(ptr elementtype(i8) %slot, i32 %x)
  %back = load i64, ptr %slot
  ret i64 %back
}

; EXPECT: tied_among_results(3, 5) == 7
define i64 @tied_among_results(i64 %x, i64 %y) {
  %slot = alloca i128
  %wide = zext i64 %x to i128
  %high = shl i128 %wide, 66
  %hidden = call i64 asm "", "=*r|m,=r,1,0"(ptr elementtype(i128) %slot, i64 %y, i128 %high)
  %upper = getelementptr i8, ptr %slot, i64 8
  %back = load i64, ptr %upper
  %difference = sub i64 %back, %hidden
  ret i64 %difference
}
