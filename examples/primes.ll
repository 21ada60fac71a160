; Counts the primes below a million with the sieve of Eratosthenes.
;
;   minicc --run examples/primes.ll

@is_composite = internal global [1000000 x i8] zeroinitializer
@format = private constant [28 x i8] c"%ld primes below a million\0A\00"

declare i32 @printf(ptr, ...)

; Marks the multiples of a prime, from its square on.
define internal void @cross_out(i64 %prime) {
entry:
  %square = mul i64 %prime, %prime
  br label %test

test:
  %multiple = phi i64 [ %square, %entry ], [ %next, %mark ]
  %is_inside = icmp ult i64 %multiple, 1000000
  br i1 %is_inside, label %mark, label %done

mark:
  %flag = getelementptr i8, ptr @is_composite, i64 %multiple
  store i8 1, ptr %flag
  %next = add i64 %multiple, %prime
  br label %test

done:
  ret void
}

define i32 @main() {
entry:
  br label %look

look:
  %number = phi i64 [ 2, %entry ], [ %next, %advance ]
  %count = phi i64 [ 0, %entry ], [ %new_count, %advance ]
  %flag = getelementptr i8, ptr @is_composite, i64 %number
  %mark = load i8, ptr %flag
  %is_prime = icmp eq i8 %mark, 0
  br i1 %is_prime, label %prime, label %advance

prime:
  call void @cross_out(i64 %number)
  %one_more = add i64 %count, 1
  br label %advance

advance:
  %new_count = phi i64 [ %count, %look ], [ %one_more, %prime ]
  %next = add i64 %number, 1
  %has_more = icmp ult i64 %next, 1000000
  br i1 %has_more, label %look, label %done

done:
  call i32 (ptr, ...) @printf(ptr @format, i64 %new_count)
  ret i32 0
}
