; A loop with two entries, whose blocks are listed out of order, beside code that is never reached.

; EXPECT: two_entries(6) == 288
; EXPECT: two_entries(7) == 354
; EXPECT: two_entries(1) == 3
define i64 @two_entries(i64 %n) {
entry:
  %odd = trunc i64 %n to i1
  br i1 %odd, label %triple, label %offset
done:
  %result = phi i64 [ %tripled, %triple ], [ %moved, %offset ], [ %self, %dead ]
  ret i64 %result
dead:
  %self = add i64 %self, 1
  br i1 true, label %dead, label %done
triple:
  %a = phi i64 [ 1, %entry ], [ %moved, %offset ]
  %i = phi i64 [ %n, %entry ], [ %j.next, %offset ]
  %tripled = mul i64 %a, 3
  %i.next = sub i64 %i, 1
  %i.done = icmp eq i64 %i.next, 0
  br i1 %i.done, label %done, label %offset
offset:
  %b = phi i64 [ 2, %entry ], [ %tripled, %triple ]
  %j = phi i64 [ %n, %entry ], [ %i.next, %triple ]
  %moved = add i64 %b, %n
  %j.next = sub i64 %j, 1
  %j.done = icmp eq i64 %j.next, 0
  br i1 %j.done, label %done, label %triple
}
