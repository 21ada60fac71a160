; A frame with dynamic and over-aligned parts must still find its slots, its stack arguments and its caller.

define i64 @last_two(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %h) noinline {
  %sum = add i64 %g, %h
  ret i64 %sum
}

define i64 @misalignment(ptr %pointer, i64 %alignment) noinline {
  %address = ptrtoint ptr %pointer to i64
  %excess = urem i64 %address, %alignment
  ret i64 %excess
}

define i64 @everything(i64 %size, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %on_stack) noinline {
  %fixed = alloca i64, align 128
  store volatile i64 1, ptr %fixed
  %bytes = alloca i8, i64 %size
  %aligned = alloca i64, i64 %size, align 256
  store volatile i8 20, ptr %bytes
  store volatile i64 300, ptr %aligned
  ; These arguments go on the stack, below the new memory.
  %passed = call i64 @last_two(i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 4000, i64 %on_stack)
  %off_fixed = call i64 @misalignment(ptr %fixed, i64 128)
  %off_aligned = call i64 @misalignment(ptr %aligned, i64 256)
  %x = load volatile i64, ptr %fixed
  %byte = load volatile i8, ptr %bytes
  %y = zext i8 %byte to i64
  %z = load volatile i64, ptr %aligned
  %s1 = add i64 %x, %y
  %s2 = add i64 %s1, %z
  %s3 = add i64 %s2, %passed
  %s4 = add i64 %s3, %off_fixed
  %s5 = add i64 %s4, %off_aligned
  ret i64 %s5
}

; EXPECT: mixed(1) == 54321
; EXPECT: mixed(10001) == 54321
define i64 @mixed(i64 %size) {
  %result = call i64 @everything(i64 %size, i64 0, i64 0, i64 0, i64 0, i64 0, i64 50000)
  ret i64 %result
}

; An `alloca` of constant size in a loop gives new memory each time.
; EXPECT: linked_list() == 4
define i64 @linked_list() {
entry:
  br label %loop
loop:
  %i = phi i64 [ 1, %entry ], [ %next, %loop ]
  %previous = phi ptr [ null, %entry ], [ %node, %loop ]
  %node = alloca i64
  store i64 %i, ptr %node
  %next = add i64 %i, 1
  %again = icmp ult i64 %i, 5
  br i1 %again, label %loop, label %done
done:
  %value = load i64, ptr %previous
  ret i64 %value
}

; Without the restore this would need 100 MB of stack.
; EXPECT: scoped(10000, 10000) == 10000
define i64 @scoped(i64 %count, i64 %size) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %saved = call ptr @llvm.stacksave.p0()
  %memory = alloca i8, i64 %size, align 16
  store volatile i64 %i, ptr %memory
  %back = load volatile i64, ptr %memory
  call void @llvm.stackrestore.p0(ptr %saved)
  %next = add i64 %back, 1
  %again = icmp ult i64 %next, %count
  br i1 %again, label %loop, label %done
done:
  ret i64 %next
}

declare ptr @llvm.stacksave.p0()
declare void @llvm.stackrestore.p0(ptr)
