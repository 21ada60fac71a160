; Which functions get a guard, and where it is checked.

declare void @fill(ptr)
declare i32 @next(i32)

; The guard lies above the buffer, though it is the smaller.
; CHECK-LABEL: buffer:
; CHECK: movq %fs:40,
; CHECK-NEXT: , 64(%rsp)
; CHECK: callq fill
; CHECK: %fs:40
; CHECK: retq
; CHECK: callq __stack_chk_fail
define void @buffer() ssp {
  %text = alloca [64 x i8]
  call void @fill(ptr %text)
  ret void
}

; CHECK-LABEL: too_small:
; CHECK-NOT: %fs
define void @too_small() ssp {
  %text = alloca [7 x i8]
  call void @fill(ptr %text)
  ret void
}

; CHECK-LABEL: lower_threshold:
; CHECK: __stack_chk_fail
define void @lower_threshold() ssp "stack-protector-buffer-size"="4" {
  %text = alloca [7 x i8]
  call void @fill(ptr %text)
  ret void
}

; CHECK-LABEL: variable_size:
; CHECK: __stack_chk_fail
define void @variable_size(i64 %size) ssp {
  %text = alloca i8, i64 %size
  call void @fill(ptr %text)
  ret void
}

; CHECK-LABEL: address_taken:
; CHECK: __stack_chk_fail
define void @address_taken() sspstrong {
  %number = alloca i32
  call void @fill(ptr %number)
  ret void
}

; CHECK-LABEL: in_bounds:
; CHECK-NOT: %fs
define void @in_bounds() sspstrong {
  %pair = alloca [2 x i32]
  %second = getelementptr i32, ptr %pair, i64 1
  store volatile i32 1, ptr %second
  ret void
}

; CHECK-LABEL: indexed:
; CHECK: __stack_chk_fail
define void @indexed(i64 %index) sspstrong {
  %pair = alloca [2 x i32]
  %element = getelementptr i32, ptr %pair, i64 %index
  store volatile i32 1, ptr %element
  ret void
}

; CHECK-LABEL: tail_call:
; CHECK-COUNT-2: %fs:40
; CHECK: jmp next
define i32 @tail_call(i32 %x) sspreq {
  %result = musttail call i32 @next(i32 %x)
  ret i32 %result
}
