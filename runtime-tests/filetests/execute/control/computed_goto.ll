; A threaded interpreter: several `indirectbr`s share targets, and those have phis and ordinary predecessors too.

@handlers = internal constant [3 x ptr] [
  ptr blockaddress(@run, %stop), ptr blockaddress(@run, %increment), ptr blockaddress(@run, %square)
]

; The program is read two bits at a time, from the low end, after a first increment.
; EXPECT: run(0) == 1
; EXPECT: run(0x19) == 5
; EXPECT: run(0x6a5) == 6562
define i64 @run(i64 %program) {
entry:
  br label %increment
increment:
  %i.code = phi i64 [ %program, %entry ], [ %i.rest, %increment ], [ %s.rest, %square ]
  %i.value = phi i64 [ 0, %entry ], [ %incremented, %increment ], [ %squared, %square ]
  %incremented = add i64 %i.value, 1
  %i.op = and i64 %i.code, 3
  %i.rest = lshr i64 %i.code, 2
  %i.slot = getelementptr ptr, ptr @handlers, i64 %i.op
  %i.next = load ptr, ptr %i.slot
  indirectbr ptr %i.next, [label %stop, label %increment, label %square]
square:
  %s.code = phi i64 [ %i.rest, %increment ], [ %s.rest, %square ]
  %s.value = phi i64 [ %incremented, %increment ], [ %squared, %square ]
  %squared = mul i64 %s.value, %s.value
  %s.op = and i64 %s.code, 3
  %s.rest = lshr i64 %s.code, 2
  %s.slot = getelementptr ptr, ptr @handlers, i64 %s.op
  %s.next = load ptr, ptr %s.slot
  indirectbr ptr %s.next, [label %stop, label %increment, label %square]
stop:
  %result = phi i64 [ %incremented, %increment ], [ %squared, %square ]
  ret i64 %result
}

; EXPECT: selected(0) == -5
; EXPECT: selected(9) == 9
define i64 @selected(i64 %x) {
entry:
  %zero = icmp eq i64 %x, 0
  %target = select i1 %zero, ptr blockaddress(@selected, %first), ptr blockaddress(@selected, %second)
  indirectbr ptr %target, [label %first, label %second, label %first]
first:
  br label %second
second:
  %result = phi i64 [ %x, %entry ], [ -5, %first ]
  ret i64 %result
}
