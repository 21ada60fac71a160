; The loop of an atomic update destroys x15 and writes the flags, but it is no compare for an edge's move to go before.
; The loads take enough registers to leave x15 for the phi.
; FLAGS: -march=aarch64

@counter = global i64 0
@shared = global i64 0

; EXPECT: first_arrival() == 77
define i64 @first_arrival() {
  store volatile ptr @counter, ptr @shared
  call void @arrive(ptr @shared)
  %r = load volatile i64, ptr @shared
  ret i64 %r
}

define void @arrive(ptr %cell) noinline {
entry:
  %v0 = load volatile i64, ptr %cell
  %v1 = load volatile i64, ptr %cell
  %v2 = load volatile i64, ptr %cell
  %v3 = load volatile i64, ptr %cell
  %v4 = load volatile i64, ptr %cell
  %v5 = load volatile i64, ptr %cell
  %v6 = load volatile i64, ptr %cell
  %v7 = load volatile i64, ptr %cell
  %v8 = load volatile i64, ptr %cell
  %v9 = load volatile i64, ptr %cell
  %counter = load volatile ptr, ptr %cell
  %step = load volatile i64, ptr %cell
  %old = atomicrmw add ptr %counter, i64 %step monotonic
  %is_first = icmp eq i64 %old, 0
  br i1 %is_first, label %done, label %later
later:
  %loaded = load volatile i64, ptr %cell
  br label %done
done:
  %r = phi i64 [77, %entry], [%loaded, %later]
  store volatile i64 %v0, ptr %cell
  store volatile i64 %v1, ptr %cell
  store volatile i64 %v2, ptr %cell
  store volatile i64 %v3, ptr %cell
  store volatile i64 %v4, ptr %cell
  store volatile i64 %v5, ptr %cell
  store volatile i64 %v6, ptr %cell
  store volatile i64 %v7, ptr %cell
  store volatile i64 %v8, ptr %cell
  store volatile i64 %v9, ptr %cell
  store volatile i64 %step, ptr %counter
  store volatile i64 %r, ptr %cell
  ret void
}
