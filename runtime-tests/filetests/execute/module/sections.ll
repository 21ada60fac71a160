; Code and data in named sections keep their permissions, contents and alignment.

@counter = global i32 5, section "counters", align 256
@zeroed = global i32 0, section "counters"
@scratch = global [64 x i32] zeroinitializer, section ".bss.scratch"
@limit = constant i32 30, section ".rodata.limits"
@hook = internal constant ptr @rare, section "hooks"
@llvm.used = appending global [1 x ptr] [ptr @hook], section "llvm.metadata"

define internal i32 @rare(i32 %x) section ".text.unlikely" align 64 {
  store volatile i32 %x, ptr @zeroed
  %back = load volatile i32, ptr @zeroed
  store volatile i32 %back, ptr @scratch
  %again = load volatile i32, ptr @scratch
  ret i32 %again
}

define internal i32 @elsewhere() noinline section "own_code" {
  %limit = load volatile i32, ptr @limit
  ret i32 %limit
}

; STATUS: 35
define i32 @main() {
  %count = load i32, ptr @counter
  %hook = load volatile ptr, ptr @hook
  %a = call i32 %hook(i32 %count)
  %b = call i32 @elsewhere()
  %address = ptrtoint ptr @counter to i32
  %misalignment = and i32 %address, 255
  %sum = add i32 %a, %b
  %result = add i32 %sum, %misalignment
  ret i32 %result
}
