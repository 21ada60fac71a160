; As LLVM 14 writes it. Each `; =>` gives a line of the printed module, in order.
%list = type { %list*, void (%holder)*, i32 }
%holder = type { %list }

@head = global %list zeroinitializer
declare i32 @printf(i8* nocapture readonly, ...)
declare signext i8 @narrow(i8 zeroext)
declare void @llvm.dbg.value(metadata, metadata, metadata)

define i64 @walk(%list*, i1 %c) {
  %slot = alloca i32, i32 2
  %bytes = bitcast i32* %slot to i8*
  ; => call void @llvm.lifetime.start.p0(ptr %slot)
  call void @llvm.lifetime.start.p0i8(i64 8, i8* %bytes)
  call void @llvm.dbg.value(metadata i8* %bytes, metadata !{}, metadata !DIExpression())
  ; => call void @llvm.memmove.p0.p0.i64(ptr align 4 %slot, ptr align 4 getelementptr (i8, ptr @head, i64 16), i64 4294967295, i1 false)
  call void @llvm.memmove.p0i8.p0i8.i32(i8* align 4 %bytes, i8* align 8 bitcast (i32* getelementptr (%list, %list* @head, i64 0, i32 2) to i8*), i32 -1, i1 false)
  ; => %2 = call i32 (ptr, ...) @printf(ptr readonly %slot, ptr %0)
  call i32 (i8*, ...) @printf(i8* %bytes, %list* %0)
  ; => %3 = call signext i8 @narrow(i8 zeroext 1)
  call i8 @narrow(i8 1)
  ; => %4 = ptrtoint ptr @head to i64
  ; => switch i1 %c, label %end [
  switch i1 %c, label %end [ i1 true, label %end ]
end:
  ; => %address = phi i64 [ %4, %1 ], [ %4, %1 ]
  %address = phi i64 [ ptrtoint (%list* @head to i64), %1 ], [ ptrtoint (%list* @head to i64), %1 ]
  ret i64 %address
}
