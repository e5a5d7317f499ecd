; A coroutine as a front end of one's own writes it: SSA values and a phi live across the suspensions, a slot is written
; before the frame exists, one result is not switched on, and the promise is read through the handle.
; check-not: llvm.coro
; check-not: presplitcoroutine
; check @count.resume: %scratch = alloca
; check-not @count.resume: %early = alloca
declare ptr @malloc(i64)
declare void @free(ptr)

define ptr @count(i32 %start) presplitcoroutine {
entry:
  %promise = alloca i32
  %early = alloca [2 x i32]
  %scratch = alloca [2 x i32]
  %field = getelementptr i32, ptr %early, i32 1
  store i32 10, ptr %field
  %id = call token @llvm.coro.id(i32 4, ptr %promise, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %memory = call ptr @malloc(i64 %size)
  %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
  br label %loop
loop:
  %n = phi i32 [ %start, %entry ], [ %next, %again ]
  call void @llvm.lifetime.start.p0(ptr %scratch)
  store i32 %n, ptr %scratch
  %copy = load i32, ptr %scratch
  call void @llvm.lifetime.end.p0(ptr %scratch)
  store i32 %copy, ptr %promise
  %first = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %first, label %suspend [ i8 0, label %again
                                     i8 1, label %cleanup ]
again:
  %step = load i32, ptr %field
  %next = add i32 %n, %step
  %more = icmp ult i32 %next, 20
  br i1 %more, label %loop, label %last
last:
  %sum = add i32 %next, 100
  store i32 %sum, ptr %promise
  %second = call i8 @llvm.coro.suspend(token none, i1 true)
  %suspends = icmp slt i8 %second, 0
  br i1 %suspends, label %suspend, label %cleanup
cleanup:
  %freed = call ptr @llvm.coro.free(token %id, ptr %handle)
  call void @free(ptr %freed)
  br label %suspend
suspend:
  call void @llvm.coro.end(ptr %handle, i1 false, token none)
  ret ptr %handle
}

define i32 @main(i32 %start) {
entry:
  %handle = call ptr @count(i32 %start)
  %promise = call ptr @llvm.coro.promise(ptr %handle, i32 4, i1 false)
  %first = load i32, ptr %promise
  br label %loop
loop:
  call void @llvm.coro.resume(ptr %handle)
  %done = call i1 @llvm.coro.done(ptr %handle)
  br i1 %done, label %exit, label %loop
exit:
  %last = load i32, ptr %promise
  call void @llvm.coro.destroy(ptr %handle)
  %thousands = mul i32 %first, 1000
  %result = add i32 %thousands, %last
  ret i32 %result
}
