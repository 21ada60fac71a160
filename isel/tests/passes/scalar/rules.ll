; What the cases of rules.txt may refer to.
@bytes = constant [4 x i8] c"abc\00"
@open = global [4 x i8] c"abc\00"
@replaceable = weak constant i8 7
@pointers = constant { i64, ptr } { i64 0, ptr @bytes }
@absent = extern_weak global i8
declare i64 @strlen(ptr)
declare i32 @abs(i32)
declare ptr @memcpy(ptr, ptr, i64)
declare ptr @memset(ptr, i32, i64)
