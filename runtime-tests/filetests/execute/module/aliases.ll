; An alias is another name for a function, for data, for a place inside data, or for another alias.

@numbers = global [3 x i32] [i32 1, i32 20, i32 300]
@same = alias [3 x i32], ptr @numbers
@last = internal alias i32, getelementptr (i32, ptr @numbers, i64 2)
@doubler = weak alias i32 (i32), ptr @double
@chained = hidden alias i32 (i32), ptr @strong
@strong = alias i32 (i32), ptr @double
@pointer = global ptr @last

define internal i32 @double(i32 %x) noinline {
  %result = shl i32 %x, 1
  ret i32 %result
}

; STATUS: 24
define i32 @main() {
  store volatile i32 5, ptr @same
  store volatile i32 7, ptr @last
  %first = load volatile i32, ptr @numbers
  %at = load ptr, ptr @pointer
  %third = load volatile i32, ptr %at
  %a = call i32 @doubler(i32 %first)
  %b = call i32 @chained(i32 %third)
  %sum = add i32 %a, %b
  ret i32 %sum
}
