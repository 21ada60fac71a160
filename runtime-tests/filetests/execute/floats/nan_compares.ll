; All fourteen predicates, one to a bit, for each way in which two numbers can relate.

; EXPECT: predicates(1.0, 2.0) == 0x3878
; EXPECT: predicates(2.0, 1.0) == 0x2666
; EXPECT: predicates(0.0, -0.0) == 0x1555
; EXPECT: predicates(nan, 1.0) == 0x3f80
define i64 @predicates(double %a, double %b) {
  %oeq = fcmp oeq double %a, %b
  %ogt = fcmp ogt double %a, %b
  %oge = fcmp oge double %a, %b
  %olt = fcmp olt double %a, %b
  %ole = fcmp ole double %a, %b
  %one = fcmp one double %a, %b
  %ord = fcmp ord double %a, %b
  %uno = fcmp uno double %a, %b
  %ueq = fcmp ueq double %a, %b
  %ugt = fcmp ugt double %a, %b
  %uge = fcmp uge double %a, %b
  %ult = fcmp ult double %a, %b
  %ule = fcmp ule double %a, %b
  %une = fcmp une double %a, %b
  %v0 = insertelement <16 x i1> zeroinitializer, i1 %oeq, i32 0
  %v1 = insertelement <16 x i1> %v0, i1 %ogt, i32 1
  %v2 = insertelement <16 x i1> %v1, i1 %oge, i32 2
  %v3 = insertelement <16 x i1> %v2, i1 %olt, i32 3
  %v4 = insertelement <16 x i1> %v3, i1 %ole, i32 4
  %v5 = insertelement <16 x i1> %v4, i1 %one, i32 5
  %v6 = insertelement <16 x i1> %v5, i1 %ord, i32 6
  %v7 = insertelement <16 x i1> %v6, i1 %uno, i32 7
  %v8 = insertelement <16 x i1> %v7, i1 %ueq, i32 8
  %v9 = insertelement <16 x i1> %v8, i1 %ugt, i32 9
  %v10 = insertelement <16 x i1> %v9, i1 %uge, i32 10
  %v11 = insertelement <16 x i1> %v10, i1 %ult, i32 11
  %v12 = insertelement <16 x i1> %v11, i1 %ule, i32 12
  %v13 = insertelement <16 x i1> %v12, i1 %une, i32 13
  %bits = bitcast <16 x i1> %v13 to i16
  %wide = zext i16 %bits to i64
  ret i64 %wide
}

; Equality needs two flags, so its branch and its select are each two instructions.
; EXPECT: branch_on_equal(nan, nan) == 0
; EXPECT: branch_on_equal(3.0, 3.0) == 1
define i64 @branch_on_equal(double %a, double %b) {
  %equal = fcmp oeq double %a, %b
  br i1 %equal, label %yes, label %no
yes:
  ret i64 1
no:
  ret i64 0
}

; EXPECT: select_on_unequal(nan, 1.0, 5) == 5
; EXPECT: select_on_unequal(1.0, 1.0, 5) == -1
define i64 @select_on_unequal(float %a, float %b, i64 %x) {
  %unequal = fcmp une float %a, %b
  %result = select i1 %unequal, i64 %x, i64 -1
  ret i64 %result
}

; The opposite of "less" is not "at least".
; EXPECT: inverted(nan, 1.0) == 1
; EXPECT: inverted(0.5, 1.0) == 0
define i64 @inverted(double %a, double %b) {
  %less = fcmp olt double %a, %b
  %not_less = xor i1 %less, true
  br i1 %not_less, label %yes, label %no
no:
  ret i64 0
yes:
  ret i64 1
}
