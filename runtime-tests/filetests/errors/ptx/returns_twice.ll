; RUN: -march=nvptx64
declare i32 @setjmp(ptr) returns_twice

define ptr @f(ptr %buffer) {
  %code = call i32 @setjmp(ptr %buffer)
  ; ERROR: 3: PTX cannot express a call that returns twice
  ret ptr %buffer
}
