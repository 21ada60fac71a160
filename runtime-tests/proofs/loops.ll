; The passes on loops.

@cells = global [8 x iN] zeroinitializer

define iN @test_at_top(iN %n, iN %a, iN %b) {
entry:
  br label %test
test:
  %i = phi iN [ 0, %entry ], [ %next, %body ]
  %total = phi iN [ 0, %entry ], [ %mixed, %body ]
  %goes.on = icmp ult iN %i, %n
  br i1 %goes.on, label %body, label %done
body:
  %invariant = add nsw iN %a, %b
  %term = and iN %invariant, %i
  %mixed = xor iN %total, %term
  %next = add nuw iN %i, 1
  br label %test
done:
  ret iN %total
}

define iN @three_rounds(iN %a) {
entry:
  br label %loop
loop:
  %i = phi iN [ 0, %entry ], [ %next, %loop ]
  %word = phi iN [ %a, %entry ], [ %mixed, %loop ]
  %shifted = lshr iN %word, %i
  %mixed = xor iN %shifted, %a
  %next = add nsw iN %i, 1
  %goes.on = icmp slt iN %next, 3
  br i1 %goes.on, label %loop, label %done
done:
  ret iN %mixed
}

define void @clear(i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds iN, ptr @cells, i64 %i
  store iN 0, ptr %p
  %next = add nuw i64 %i, 1
  %goes.on = icmp ne i64 %next, %n
  br i1 %goes.on, label %loop, label %done
done:
  ret void
}

define iN @products(iN %n) {
entry:
  br label %loop
loop:
  %i = phi iN [ 0, %entry ], [ %next, %loop ]
  %total = phi iN [ 0, %entry ], [ %mixed, %loop ]
  %product = mul iN %i, 23
  %mixed = xor iN %total, %product
  %next = add iN %i, 1
  %goes.on = icmp ne iN %next, %n
  br i1 %goes.on, label %loop, label %done
done:
  ret iN %mixed
}

define iN @recursive(iN %n) {
entry:
  %is.last = icmp eq iN %n, 0
  br i1 %is.last, label %done, label %more
more:
  %less = add iN %n, -1
  %rest = call iN @recursive(iN %less)
  %r = xor iN %rest, %n
  ret iN %r
done:
  ret iN 7
}
