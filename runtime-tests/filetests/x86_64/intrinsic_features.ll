; Each intrinsic needs its own extension, and no other.

; RUN: -mattr=+crc32,+aes,+pclmul,+sha,+bmi,+bmi2
; CHECK: crc32
; CHECK: sha1msg1
; RUN: -mcpu=znver3
; CHECK: pdep
define <4 x i32> @all(i32 %a, <2 x i64> %v) {
  %sum = call i32 @llvm.x86.sse42.crc32.32.32(i32 %a, i32 %a)
  %field = call i32 @llvm.x86.bmi.bextr.32(i32 %sum, i32 %a)
  %spread = call i32 @llvm.x86.bmi.pdep.32(i32 %field, i32 %a)
  ; RUN: -mattr=+crc32,+aes,+pclmul,+sha,+bmi
  ; ERROR: 3: `llvm.x86.bmi.pdep.32` needs the feature 'bmi2'
  %round = call <2 x i64> @llvm.x86.aesni.aesenc(<2 x i64> %v, <2 x i64> %v)
  ; RUN: -mcpu=znver3 -mattr=-aes
  ; ERROR: 3: `llvm.x86.aesni.aesenc` needs the feature 'aes'
  %product = call <2 x i64> @llvm.x86.pclmulqdq(<2 x i64> %round, <2 x i64> %v, i8 0)
  %words = bitcast <2 x i64> %product to <4 x i32>
  %other = insertelement <4 x i32> %words, i32 %spread, i32 0
  %message = call <4 x i32> @llvm.x86.sha1msg1(<4 x i32> %words, <4 x i32> %other)
  ; RUN: -mcpu=skylake
  ; ERROR: 3: `llvm.x86.sha1msg1` needs the feature 'sha'
  ret <4 x i32> %message
}

declare i32 @llvm.x86.sse42.crc32.32.32(i32, i32)
declare i32 @llvm.x86.bmi.bextr.32(i32, i32)
declare i32 @llvm.x86.bmi.pdep.32(i32, i32)
declare <2 x i64> @llvm.x86.aesni.aesenc(<2 x i64>, <2 x i64>)
declare <2 x i64> @llvm.x86.pclmulqdq(<2 x i64>, <2 x i64>, i8)
declare <4 x i32> @llvm.x86.sha1msg1(<4 x i32>, <4 x i32>)
