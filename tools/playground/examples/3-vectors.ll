; loop-vectorize handles several elements at once.
; Without noalias it checks for overlap first.
@format = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)
@from = global [64 x i32] zeroinitializer
@to = global [64 x i32] zeroinitializer

define void @add_seven(ptr noalias %to, ptr noalias %from) noinline {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %source = getelementptr inbounds i32, ptr %from, i32 %i
  %value = load i32, ptr %source
  %sum = add i32 %value, 7
  %target = getelementptr inbounds i32, ptr %to, i32 %i
  store i32 %sum, ptr %target
  %next = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %next, 64
  br i1 %more, label %loop, label %done
done:
  ret void
}

define i32 @main() {
  call void @add_seven(ptr @to, ptr @from)
  %first = load i32, ptr @to
  call i32 (ptr, ...) @printf(ptr @format, i32 %first)
  ret i32 0
}
