; The passes on stack objects, loads, calls and branches.

declare iN @outside(iN)

@shared = addrspace(3) global [2 x iN] undef

define iN @stack_objects(i1 %c, iN %a, iN %b) {
entry:
  %pair = alloca { iN, iN }
  %variable = alloca iN
  %second = getelementptr inbounds { iN, iN }, ptr %pair, i64 0, i32 1
  store iN %a, ptr %pair
  store iN %b, ptr %second
  store iN 1, ptr %variable
  br i1 %c, label %arm, label %join
arm:
  %first = load iN, ptr %pair
  store iN %first, ptr %variable
  br label %join
join:
  %x = load iN, ptr %variable
  %y = load iN, ptr %second
  %r = sub iN %x, %y
  ret iN %r
}

define iN @accesses(ptr %p, iN %a) {
  %next = getelementptr iN, ptr %p, i64 1
  store iN 0, ptr %next
  store iN %a, ptr %p
  store iN 2, ptr %next
  %r = load iN, ptr %p
  ret iN %r
}

define iN @threaded(i1 %c, iN %a) {
entry:
  br i1 %c, label %arm, label %join
arm:
  %called = call iN @outside(iN %a)
  br label %join
join:
  %known = phi iN [ %called, %arm ], [ 0, %entry ]
  %is.zero = icmp eq iN %known, 0
  br i1 %is.zero, label %other, label %done
other:
  %again = call iN @outside(iN 1)
  ret iN %again
done:
  ret iN %a
}

define internal iN @small(iN %a, iN %b) {
  %r = sub nsw iN %a, %b
  ret iN %r
}

define iN @inlined(iN %a) {
  %r = call iN @small(iN 5, iN %a)
  ret iN %r
}

define iN @branches(iN %a, iN %b) {
entry:
  %low = icmp ult iN %a, 9
  %same = icmp eq iN %a, %b
  %both = select i1 %low, i1 %same, i1 false
  br i1 %both, label %arm, label %join
arm:
  %called = tail call iN @outside(iN %a)
  br label %join
join:
  %r = phi iN [ %called, %arm ], [ %b, %entry ]
  ret iN %r
}

define iN @slots(iN %a, i64 %i) {
  %first = alloca [2 x iN]
  %second = alloca [2 x iN]
  call void @llvm.lifetime.start.p0(ptr %first)
  %p = getelementptr iN, ptr %first, i64 %i
  store iN %a, ptr %p
  %x = load iN, ptr %p
  call void @llvm.lifetime.end.p0(ptr %first)
  call void @llvm.lifetime.start.p0(ptr %second)
  %q = getelementptr iN, ptr %second, i64 %i
  store iN %x, ptr %q
  %r = load iN, ptr %q
  call void @llvm.lifetime.end.p0(ptr %second)
  ret iN %r
}

define iN @spaces() {
  %generic = addrspacecast ptr addrspace(3) @shared to ptr
  %p = getelementptr iN, ptr %generic, i64 1
  %r = load iN, ptr %p
  ret iN %r
}
