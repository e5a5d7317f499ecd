; The little of a C library that the test programs need. `printf` knows `%x`, and takes `%d` to mean the same.

@digits = private constant [16 x i8] c"0123456789abcdef"

declare i32 @write(i32, ptr, i32)
declare i32 @llvm.ctlz.i32(i32, i1)
declare void @llvm.va_start.p0(ptr)

define i32 @printf(ptr %format, ...) {
entry:
  %list = alloca ptr
  call void @llvm.va_start.p0(ptr %list)
  br label %next
next:
  %at = phi ptr [ %format, %entry ], [ %after, %plain ], [ %past, %digit ]
  %after = getelementptr i8, ptr %at, i32 1
  %past = getelementptr i8, ptr %at, i32 2
  %character = load i8, ptr %at
  switch i8 %character, label %plain [ i8 0, label %done
                                       i8 37, label %number ]
plain:
  call i32 @write(i32 1, ptr %at, i32 1)
  br label %next
number:
  %value = va_arg ptr %list, i32
  %odd = or i32 %value, 1
  %zeros = call i32 @llvm.ctlz.i32(i32 %odd, i1 false)
  %top = sub i32 31, %zeros
  %first = and i32 %top, 28
  br label %digit
digit:
  %shift = phi i32 [ %first, %number ], [ %lower, %digit ]
  %shifted = lshr i32 %value, %shift
  %index = and i32 %shifted, 15
  %text = getelementptr i8, ptr @digits, i32 %index
  call i32 @write(i32 1, ptr %text, i32 1)
  %lower = sub i32 %shift, 4
  %isLast = icmp eq i32 %shift, 0
  br i1 %isLast, label %next, label %digit
done:
  ret i32 0
}

define i32 @bcmp(ptr %a, ptr %b, i32 %size) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %compare ]
  %isDone = icmp eq i32 %i, %size
  br i1 %isDone, label %done, label %compare
compare:
  %pa = getelementptr i8, ptr %a, i32 %i
  %pb = getelementptr i8, ptr %b, i32 %i
  %x = load i8, ptr %pa
  %y = load i8, ptr %pb
  %next = add i32 %i, 1
  %same = icmp eq i8 %x, %y
  br i1 %same, label %test, label %done
done:
  %result = phi i32 [ 0, %test ], [ 1, %compare ]
  ret i32 %result
}
