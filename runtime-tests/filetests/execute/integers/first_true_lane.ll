; clang's vectorizer ends a loop with an early exit in this intrinsic.

declare i64 @llvm.experimental.cttz.elts.i64.v8i1(<8 x i1>, i1)

; EXPECT: first_true(1) == 0
; EXPECT: first_true(40) == 3
; EXPECT: first_true(-128) == 7
; EXPECT: first_true(0) == 8
define i64 @first_true(i8 %bits) {
  %lanes = bitcast i8 %bits to <8 x i1>
  %number = call i64 @llvm.experimental.cttz.elts.i64.v8i1(<8 x i1> %lanes, i1 false)
  ret i64 %number
}
