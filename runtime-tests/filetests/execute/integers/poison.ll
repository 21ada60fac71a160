; Poison that the program never observes must do no harm.

; EXPECT: logical_and(1, 200) == 0
; EXPECT: logical_and(1, 3) == 1
define i64 @logical_and(i64 %x, i64 %by) {
  %in_range = icmp ult i64 %by, 64
  %shifted = shl i64 %x, %by
  %nonzero = icmp ne i64 %shifted, 0
  %both = select i1 %in_range, i1 %nonzero, i1 false
  br i1 %both, label %yes, label %no
yes:
  ret i64 1
no:
  ret i64 0
}

; A select on poison is only poison; a branch on it would be undefined.
; EXPECT: select_on_poison(2147483647, 5) == 0
define i32 @select_on_poison(i32 %x, i32 %y) {
  %next = add nsw i32 %x, 1
  %positive = icmp sgt i32 %next, 0
  %quotient = udiv i32 1000, %y
  %chosen = select i1 %positive, i32 %quotient, i32 7
  %frozen = freeze i32 %chosen
  %zero = sub i32 %frozen, %frozen
  ret i32 %zero
}

; Whatever byte `freeze` picks, the bits above it are those of the extension.
; EXPECT: frozen_load() == 0
define i32 @frozen_load() {
  %slot = alloca i8
  %byte = load i8, ptr %slot
  %frozen = freeze i8 %byte
  %wide = zext i8 %frozen to i32
  %high = lshr i32 %wide, 8
  ret i32 %high
}

; EXPECT: frozen_once(3) == 3
define i64 @frozen_once(i64 %x) {
  %frozen = freeze i64 undef
  %sum = add i64 %frozen, %x
  %after = call i64 @identity(i64 %sum)
  %back = sub i64 %after, %frozen
  ret i64 %back
}

define i64 @identity(i64 %x) noinline {
  ret i64 %x
}
