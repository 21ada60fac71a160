; Fibonacci numbers in 256 bits. The sum becomes one `add` and three `adc`:
;
;   minicc examples/fibonacci.ll -o -
;   minicc --run examples/fibonacci.ll --entry fibonacci -- 300

@format = private constant [34 x i8] c"F(300) = 0x%lx%016lx%016lx%016lx\0A\00"

declare i32 @printf(ptr, ...)

define i256 @fibonacci(i32 %n) {
entry:
  br label %loop

loop:
  %index = phi i32 [ 0, %entry ], [ %next_index, %loop ]
  %current = phi i256 [ 0, %entry ], [ %next, %loop ]
  %next = phi i256 [ 1, %entry ], [ %sum, %loop ]
  %sum = add i256 %current, %next
  %next_index = add i32 %index, 1
  %is_done = icmp eq i32 %index, %n
  br i1 %is_done, label %done, label %loop

done:
  ret i256 %current
}

define i32 @main() {
  %number = call i256 @fibonacci(i32 300)
  %words = bitcast i256 %number to <4 x i64>
  %w0 = extractelement <4 x i64> %words, i32 0
  %w1 = extractelement <4 x i64> %words, i32 1
  %w2 = extractelement <4 x i64> %words, i32 2
  %w3 = extractelement <4 x i64> %words, i32 3
  call i32 (ptr, ...) @printf(ptr @format, i64 %w3, i64 %w2, i64 %w1, i64 %w0)
  ret i32 0
}
