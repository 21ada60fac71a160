; Weak, common and once-only definitions, and weak references that nothing defines.

$once = comdat any

@tentative = common global [4 x i32] zeroinitializer, align 64
@replaceable = weak global i32 2
@absent_data = extern_weak global i32
@absent_pointer = global ptr @absent_function
@format = private constant [19 x i8] c"%d %d %d %d %d %d\0A\00"

declare extern_weak void @absent_function()

define weak i32 @fallback() {
  %value = load i32, ptr @replaceable
  ret i32 %value
}

define linkonce_odr hidden i32 @once() noinline comdat {
  ret i32 3
}

; STDOUT: 0 0 2 3 1 1
define i32 @main() {
  %zero = load i32, ptr getelementptr (i32, ptr @tentative, i64 3)
  %address = ptrtoint ptr @tentative to i32
  %misalignment = and i32 %address, 63
  %two = call i32 @fallback()
  %three = call i32 @once()
  %no_data = icmp eq ptr @absent_data, null
  %function = load volatile ptr, ptr @absent_pointer
  %no_function = icmp eq ptr %function, null
  %a = zext i1 %no_data to i32
  %b = zext i1 %no_function to i32
  call i32 (ptr, ...) @printf(ptr @format, i32 %zero, i32 %misalignment, i32 %two, i32 %three, i32 %a, i32 %b)
  ret i32 0
}

declare i32 @printf(ptr, ...)
