; Names that need quotes, that look like registers, directives or local labels, or that have no letters at all.

@"with space" = global i32 1
@"caf\C3\A9" = internal global i32 2
@0 = private constant i32 4
@rax = global i32 8
@"1st" = internal global i32 16
@a.b$c-d = internal global i32 32
@text = private constant [9 x i8] c"\22\5C\01\37\FF#;\09\00"

define i32 @"ns::f<long int>(x)"(i32 %"the value") noinline {
"entry block":
  br label %"0x"
"0x":
  %ret = add i32 %"the value", 64
  ret i32 %ret
}

define internal i32 @ret(i32 %i32) noinline {
  ret i32 %i32
}

; The prefix asks for the name without any mangling.
declare i64 @"\01strlen"(ptr)

; STATUS: 135
define i32 @main() {
  %a = load volatile i32, ptr @"with space"
  %b = load volatile i32, ptr @"caf\C3\A9"
  %c = load volatile i32, ptr @0
  %d = load volatile i32, ptr @rax
  %e = load volatile i32, ptr @"1st"
  %f = load volatile i32, ptr @a.b$c-d
  %s1 = add i32 %a, %b
  %s2 = add i32 %s1, %c
  %s3 = add i32 %s2, %d
  %s4 = add i32 %s3, %e
  %s5 = add i32 %s4, %f
  %s6 = call i32 @"ns::f<long int>(x)"(i32 %s5)
  %s7 = call i32 @ret(i32 %s6)
  %length = call i64 @"\01strlen"(ptr @text)
  %short = trunc i64 %length to i32
  %s8 = add i32 %s7, %short
  ret i32 %s8
}
