; Lanes that are off touch no memory, even where their address is bad.

@words = global [3 x i32] [i32 1, i32 20, i32 300]

define <4 x i1> @mask(i8 %bits) {
  %low = trunc i8 %bits to i4
  %mask = bitcast i4 %low to <4 x i1>
  ret <4 x i1> %mask
}

; EXPECT: load(5) == 8301
; EXPECT: load(0) == 16000
define i32 @load(i8 %bits) {
  %mask = call <4 x i1> @mask(i8 %bits)
  %lanes = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr @words, <4 x i1> %mask, <4 x i32> splat (i32 4000))
  %sum = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %lanes)
  ret i32 %sum
}

; EXPECT: expand(10) == 20
define i32 @expand(i8 %bits) {
  %mask = call <4 x i1> @mask(i8 %bits)
  %lanes = call <4 x i32> @llvm.masked.expandload.v4i32(ptr @words, <4 x i1> %mask, <4 x i32> poison)
  %last = extractelement <4 x i32> %lanes, i32 3
  ret i32 %last
}

; EXPECT: gather(6) == 301
define i32 @gather(i8 %bits) {
  %mask = call <4 x i1> @mask(i8 %bits)
  %pointers = getelementptr i32, ptr @words, <4 x i64> <i64 99999999999, i64 2, i64 0, i64 -99999999999>
  %lanes = call <4 x i32> @llvm.masked.gather.v4i32.v4p0(<4 x ptr> %pointers, i32 4, <4 x i1> %mask, <4 x i32> zeroinitializer)
  %sum = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %lanes)
  ret i32 %sum
}

define i32 @total() {
  %lanes = load <3 x i32>, ptr @words, align 4
  %sum = call i32 @llvm.vector.reduce.add.v3i32(<3 x i32> %lanes)
  ret i32 %sum
}

; EXPECT: store(2) == 307
define i32 @store(i8 %bits) {
  %mask = call <4 x i1> @mask(i8 %bits)
  call void @llvm.masked.store.v4i32.p0(<4 x i32> <i32 5, i32 6, i32 7, i32 8>, ptr @words, <4 x i1> %mask)
  %sum = call i32 @total()
  ret i32 %sum
}

; EXPECT: compress(10) == 314
define i32 @compress(i8 %bits) {
  %mask = call <4 x i1> @mask(i8 %bits)
  call void @llvm.masked.compressstore.v4i32(<4 x i32> <i32 5, i32 6, i32 7, i32 8>, ptr @words, <4 x i1> %mask)
  %sum = call i32 @total()
  ret i32 %sum
}

; Of two lanes with one address, the later wins.
; EXPECT: scatter(3) == 27
define i32 @scatter(i8 %bits) {
  %mask = call <4 x i1> @mask(i8 %bits)
  %pointers = getelementptr i32, ptr @words, <4 x i64> <i64 2, i64 2, i64 0, i64 99999999999>
  call void @llvm.masked.scatter.v4i32.v4p0(<4 x i32> <i32 5, i32 6, i32 7, i32 8>, <4 x ptr> %pointers, <4 x i1> %mask)
  %sum = call i32 @total()
  ret i32 %sum
}

declare <4 x i32> @llvm.masked.load.v4i32.p0(ptr, <4 x i1>, <4 x i32>)
declare <4 x i32> @llvm.masked.expandload.v4i32(ptr, <4 x i1>, <4 x i32>)
declare <4 x i32> @llvm.masked.gather.v4i32.v4p0(<4 x ptr>, i32, <4 x i1>, <4 x i32>)
declare void @llvm.masked.store.v4i32.p0(<4 x i32>, ptr, <4 x i1>)
declare void @llvm.masked.compressstore.v4i32(<4 x i32>, ptr, <4 x i1>)
declare void @llvm.masked.scatter.v4i32.v4p0(<4 x i32>, <4 x ptr>, <4 x i1>)
declare i32 @llvm.vector.reduce.add.v4i32(<4 x i32>)
declare i32 @llvm.vector.reduce.add.v3i32(<3 x i32>)
