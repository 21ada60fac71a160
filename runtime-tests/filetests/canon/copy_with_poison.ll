; A small copy becomes an integer. A poison field in it, such as a vector's unused lane, must not spoil the others.

; FLAGS: -O3

define internal void @copy(ptr %to, ptr %from) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 8, i1 false)
  ret void
}

; EXPECT: beside_poison(21) == 42
define i32 @beside_poison(i32 %a) {
  %from = alloca [2 x i32]
  %to = alloca [2 x i32]
  %lanes = insertelement <2 x i32> poison, i32 %a, i32 0
  store <2 x i32> %lanes, ptr %from, align 4
  %original = load i32, ptr %from
  call void @copy(ptr %to, ptr %from)
  %copied = load i32, ptr %to
  %r = add i32 %copied, %original
  ret i32 %r
}

@pair = global [2 x i32] zeroinitializer

; Extending the first field again must not bring back the bits that its `trunc` promised were zero.
; EXPECT: beside_a_broken_promise(-1, 2) == 2
define i32 @beside_a_broken_promise(i64 %a, i32 %b) {
  %from = alloca [2 x i32]
  %first = trunc nuw i64 %a to i32
  store i32 %first, ptr %from
  %second = getelementptr i32, ptr %from, i64 1
  store i32 %b, ptr %second
  call void @copy(ptr @pair, ptr %from)
  %r = load volatile i32, ptr getelementptr (i32, ptr @pair, i64 1)
  ret i32 %r
}

; The same where the target is split first, so that the copy's store is gone by then.
; EXPECT: into_a_variable(-1, 2) == 2
define i32 @into_a_variable(i64 %a, i32 %b) {
  %to = alloca [2 x i32]
  %from = alloca [2 x i32]
  %first = trunc nuw i64 %a to i32
  store i32 %first, ptr %from
  %second = getelementptr i32, ptr %from, i64 1
  store i32 %b, ptr %second
  call void @copy(ptr %to, ptr %from)
  %copied = getelementptr i32, ptr %to, i64 1
  %r = load i32, ptr %copied
  ret i32 %r
}

; EXPECT: beside_a_poison_lane() == 2
; RUN: --emit=ir
; CHECK-LABEL: define i32 @beside_a_poison_lane(
; CHECK: freeze <2 x i32>
define i32 @beside_a_poison_lane() {
  %from = alloca <2 x i32>
  store <2 x i32> <i32 poison, i32 2>, ptr %from
  call void @copy(ptr @pair, ptr %from)
  %r = load volatile i32, ptr getelementptr (i32, ptr @pair, i64 1)
  ret i32 %r
}
