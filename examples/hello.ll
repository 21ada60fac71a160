; Greets each argument, or the world.
;
;   minicc --run examples/hello.ll -- Ada Grace

@greeting = private constant [12 x i8] c"Hello, %s!\0A\00"
@world = private constant [6 x i8] c"world\00"

declare i32 @printf(ptr, ...)

define i32 @main(i32 %argc, ptr %argv) {
entry:
  %is_alone = icmp slt i32 %argc, 2
  br i1 %is_alone, label %alone, label %each

alone:
  call i32 (ptr, ...) @printf(ptr @greeting, ptr @world)
  ret i32 0

each:
  %index = phi i32 [ 1, %entry ], [ %next, %each ]
  %slot = getelementptr ptr, ptr %argv, i32 %index
  %name = load ptr, ptr %slot
  call i32 (ptr, ...) @printf(ptr @greeting, ptr %name)
  %next = add i32 %index, 1
  %has_more = icmp slt i32 %next, %argc
  br i1 %has_more, label %each, label %done

done:
  ret i32 0
}
