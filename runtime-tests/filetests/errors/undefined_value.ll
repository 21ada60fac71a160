; A value that is never defined is reported where it is used.

define i32 @sum(i32 %a) {
  %sum = add i32 %a, %n
  ; ERROR: 22: use of undefined value
  ret i32 %sum
}
