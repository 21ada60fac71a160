; Aggregates come back through `sret`, in registers, or through hidden memory when registers run out.

%triple = type { i64, i64, i64 }

define void @fill(ptr sret(%triple) %result, i64 %x) noinline {
  %value = insertvalue %triple { i64 1, i64 2, i64 poison }, i64 %x, 2
  store %triple %value, ptr %result
  ret void
}

define void @forward(ptr sret(%triple) %result, i64 %x) noinline {
  %doubled = shl i64 %x, 1
  tail call void @fill(ptr sret(%triple) %result, i64 %doubled)
  ret void
}

; EXPECT: through_sret(21) == 44
define i64 @through_sret(i64 %x) {
  %slot = alloca %triple
  call void @forward(ptr sret(%triple) %slot, i64 %x)
  %value = load %triple, ptr %slot
  %second = extractvalue %triple %value, 1
  %third = extractvalue %triple %value, 2
  %sum = add i64 %second, %third
  ret i64 %sum
}

define { <2 x float>, i8 } @mixed(float %x) noinline {
  %vector = insertelement <2 x float> <float 0.5, float poison>, float %x, i32 1
  %pair = insertvalue { <2 x float>, i8 } { <2 x float> poison, i8 -3 }, <2 x float> %vector, 0
  ret { <2 x float>, i8 } %pair
}

; EXPECT: in_both_classes(8.0) == 13
define i32 @in_both_classes(float %x) {
  %pair = call { <2 x float>, i8 } @mixed(float %x)
  %vector = extractvalue { <2 x float>, i8 } %pair, 0
  %byte = extractvalue { <2 x float>, i8 } %pair, 1
  %low = extractelement <2 x float> %vector, i32 0
  %high = extractelement <2 x float> %vector, i32 1
  %ratio = fdiv float %high, %low
  %integer = fptosi float %ratio to i32
  %wide = sext i8 %byte to i32
  %sum = add i32 %integer, %wide
  ret i32 %sum
}

define internal fastcc { i64, [5 x i64] } @large({ i64, i64 } %seed) noinline {
  %x = extractvalue { i64, i64 } %seed, 1
  %value = insertvalue { i64, [5 x i64] } { i64 1, [5 x i64] [i64 2, i64 3, i64 4, i64 5, i64 6] }, i64 %x, 1, 3
  ret { i64, [5 x i64] } %value
}

; EXPECT: too_many_for_registers(70) == 76
define i64 @too_many_for_registers(i64 %x) {
  %seed = insertvalue { i64, i64 } zeroinitializer, i64 %x, 1
  %value = call fastcc { i64, [5 x i64] } @large({ i64, i64 } %seed)
  %changed = extractvalue { i64, [5 x i64] } %value, 1, 3
  %last = extractvalue { i64, [5 x i64] } %value, 1, 4
  %sum = add i64 %changed, %last
  ret i64 %sum
}
