; `long double` keeps 64 bits of precision through arithmetic, calls and memory.

@stored = global x86_fp80 0xK3FFF8000000000000001

define x86_fp80 @combine(x86_fp80 %a, i64 %between, x86_fp80 %b) noinline {
  %difference = fsub x86_fp80 %a, %b
  %divisor = sitofp i64 %between to x86_fp80
  %quotient = fdiv x86_fp80 %difference, %divisor
  ret x86_fp80 %quotient
}

; EXPECT: precise(-1, 2) == 0x7ffffffffffffffe
; EXPECT: precise(0x7ffffffffffffffd, 3) == 0x2aaaaaaaaaaaaaa9
define i64 @precise(i64 %x, i64 %divisor) {
  %a = uitofp i64 %x to x86_fp80
  %quotient = call x86_fp80 @combine(x86_fp80 %a, i64 %divisor, x86_fp80 0xK40008000000000000000)
  %result = fptoui x86_fp80 %quotient to i64
  ret i64 %result
}

; EXPECT: truncates(-2.75) == -2
define i32 @truncates(double %x) {
  %long = fpext double %x to x86_fp80
  %result = fptosi x86_fp80 %long to i32
  ret i32 %result
}

; EXPECT: compares(1.0) == -1.0
; EXPECT: compares(2.0) == 5.0
; EXPECT: compares(nan) == 5.0
define double @compares(double %x) {
  %long = fpext double %x to x86_fp80
  %limit = load x86_fp80, ptr @stored
  %less = fcmp olt x86_fp80 %long, %limit
  %negated = fneg x86_fp80 %limit
  %chosen = select i1 %less, x86_fp80 %negated, x86_fp80 0xK4001A000000000000000
  %result = fptrunc x86_fp80 %chosen to double
  ret double %result
}

; A result that nobody wants must still be popped, or the eight x87 registers run out.
; EXPECT: unused_results(20) == 1.0
define double @unused_results(i64 %count) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %ignored = call x86_fp80 @read()
  %next = add i64 %i, 1
  %again = icmp ult i64 %next, %count
  br i1 %again, label %loop, label %done
done:
  %long = call x86_fp80 @read()
  %result = fptrunc x86_fp80 %long to double
  ret double %result
}

define x86_fp80 @read() noinline {
  %value = load volatile x86_fp80, ptr @stored
  ret x86_fp80 %value
}

define { x86_fp80, x86_fp80 } @complex(x86_fp80 %real) noinline {
  %pair = insertvalue { x86_fp80, x86_fp80 } { x86_fp80 poison, x86_fp80 0xK40018000000000000000 }, x86_fp80 %real, 0
  ret { x86_fp80, x86_fp80 } %pair
}

; EXPECT: two_results(10.0) == 2.5
define double @two_results(double %x) {
  %long = fpext double %x to x86_fp80
  %pair = call { x86_fp80, x86_fp80 } @complex(x86_fp80 %long)
  %real = extractvalue { x86_fp80, x86_fp80 } %pair, 0
  %imaginary = extractvalue { x86_fp80, x86_fp80 } %pair, 1
  %ratio = fdiv x86_fp80 %real, %imaginary
  %result = fptrunc x86_fp80 %ratio to double
  ret double %result
}
