; Arms that only move lanes or bits are cheap. The canonical form flattens them, and no rule brings a branch back.

; The lane that matches %d is taken from %v; if none does, the last.
define i32 @pick(i32 %d, <4 x i32> %v) {
entry:
  %one = insertelement <4 x i32> poison, i32 %d, i32 0
  %two = insertelement <4 x i32> %one, i32 %d, i32 1
  %three = insertelement <4 x i32> %two, i32 %d, i32 2
  %all = insertelement <4 x i32> %three, i32 %d, i32 3
  %distance = add nsw <4 x i32> %all, <i32 0, i32 -1, i32 -2, i32 -3>
  %matches = icmp eq <4 x i32> %distance, zeroinitializer
  %masks = sext <4 x i1> %matches to <4 x i32>
  %mask0 = extractelement <4 x i32> %masks, i32 0
  %misses0 = icmp eq i32 %mask0, 0
  br i1 %misses0, label %take3, label %take0
take0:
  %lane0 = extractelement <4 x i32> %v, i32 0
  br label %try1
take3:
  %lane3 = extractelement <4 x i32> %v, i32 3
  br label %try1
try1:
  %after0 = phi i32 [ %lane0, %take0 ], [ %lane3, %take3 ]
  %mask1 = extractelement <4 x i32> %masks, i32 1
  %misses1 = icmp eq i32 %mask1, 0
  br i1 %misses1, label %skip1, label %take1
take1:
  %lane1 = extractelement <4 x i32> %v, i32 1
  br label %try2
skip1:
  br label %try2
try2:
  %after1 = phi i32 [ %lane1, %take1 ], [ %after0, %skip1 ]
  %mask2 = extractelement <4 x i32> %masks, i32 2
  %misses2 = icmp eq i32 %mask2, 0
  br i1 %misses2, label %skip2, label %take2
take2:
  %lane2 = extractelement <4 x i32> %v, i32 2
  br label %done
skip2:
  br label %done
done:
  %r = phi i32 [ %lane2, %take2 ], [ %after1, %skip2 ]
  ret i32 %r
}
; EXPECT: pick(0, 10, 11, 12, 13) == 10
; EXPECT: pick(1, 10, 11, 12, 13) == 11
; EXPECT: pick(2, 10, 11, 12, 13) == 12
; EXPECT: pick(9, 10, 11, 12, 13) == 13

define i64 @insert_and_cast(i1 zeroext %c, i64 %bits, i32 %lane) {
entry:
  %v = bitcast i64 %bits to <2 x i32>
  br i1 %c, label %arm, label %join, !unpredictable !{}
arm:
  %changed = insertelement <2 x i32> %v, i32 %lane, i32 1
  %cast = bitcast <2 x i32> %changed to i64
  br label %join
join:
  %r = phi i64 [ %cast, %arm ], [ %bits, %entry ]
  ret i64 %r
}
; EXPECT: insert_and_cast(1, 5, 2) == 0x200000005
; EXPECT: insert_and_cast(0, 5, 2) == 5

; Where the arm did not run, the index may be far out of range.
define i8 @variable_lane(i64 %index) {
entry:
  %fits = icmp ult i64 %index, 16
  br i1 %fits, label %arm, label %join, !unpredictable !{}
arm:
  %changed = insertelement <16 x i8> splat (i8 4), i8 9, i64 %index
  %lane = extractelement <16 x i8> %changed, i64 3
  br label %join
join:
  %r = phi i8 [ %lane, %arm ], [ -1, %entry ]
  ret i8 %r
}
; EXPECT: variable_lane(3) == 9
; EXPECT: variable_lane(2) == 4
; EXPECT: variable_lane(0x100000000000) == -1

; RUN: --emit=combined
; CHECK-NOT: br i1

; RUN:
; CHECK-NOT: {{j[a-z]+}} .LBB
