; Aggregates that cross edges. Each `; =>` gives a line of the printed module, in order.
declare { i32, i64 } @pair()
declare i32 @personality(...)

define i64 @catcher(i1 %c) personality ptr @personality {
entry:
  br i1 %c, label %try, label %join
try:
  ; => %aggregate = invoke { i32, i64 } @pair() to label %4 unwind label %pad
  %first = invoke { i32, i64 } @pair() to label %join unwind label %pad
join:
  ; => %0 = phi i32 [ 1, %entry ], [ %leaf, %4 ]
  %merged = phi { i32, i64 } [ { i32 1, i64 2 }, %entry ], [ %first, %try ]
  %second = invoke { i32, i64 } @pair() to label %done unwind label %pad
done:
  ; => %result = extractvalue { i32, i64 } %aggregate.1, 1
  %result = extractvalue { i32, i64 } %second, 1
  ret i64 %result
pad:
  ; => %aggregate.2 = landingpad { ptr, i32 } cleanup filter [1 x ptr] [ptr @pair] catch ptr null
  %exception = landingpad { ptr, i32 } cleanup filter [1 x ptr] [ptr @pair] catch ptr null
  ; => resume { ptr, i32 } %aggregate.4
  resume { ptr, i32 } %exception
}

define { i32, i64 } @forward() {
  ; => ret { i32, i64 } %aggregate
  %pair = musttail call { i32, i64 } @pair()
  ret { i32, i64 } %pair
}
