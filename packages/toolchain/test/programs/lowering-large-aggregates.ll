; Aggregates that are too large for registers keep their values through copies, phis, selects, calls and overlaps.
%row = type [100 x i32]
%table = type { i8, [3 x %row], ptr }

@memory = global [101 x i32] zeroinitializer
@failures = global i32 0
@turns = global i32 5

define void @expect(i32 %found, i32 %wanted) noinline {
  %wrong = icmp ne i32 %found, %wanted
  %step = zext i1 %wrong to i32
  atomicrmw add ptr @failures, i32 %step monotonic
  ret void
}

define %row @make(i32 %first, i32 %last) noinline {
  %a = insertvalue %row zeroinitializer, i32 %first, 0
  %b = insertvalue %row %a, i32 %last, 99
  ret %row %b
}

define %row @forward(i32 %first, i32 %last) noinline {
  %r = musttail call %row @make(i32 %first, i32 %last)
  ret %row %r
}

define void @expect_row(%row %r, i32 %first, i32 %last) noinline {
  %a = extractvalue %row %r, 0
  %b = extractvalue %row %r, 99
  call void @expect(i32 %a, i32 %first)
  call void @expect(i32 %b, i32 %last)
  ret void
}

define void @overlap() noinline {
  %made = call %row @forward(i32 1, i32 2)
  store %row %made, ptr @memory
  %shifted = getelementptr i32, ptr @memory, i32 1
  %moved = load %row, ptr @memory
  store %row %moved, ptr %shifted
  %kept = load %row, ptr %shifted
  store [101 x i32] zeroinitializer, ptr @memory
  call void @expect_row(%row %kept, i32 1, i32 2)
  %cleared = load volatile %row, ptr %shifted
  call void @expect_row(%row %cleared, i32 0, i32 0)
  ret void
}

define void @swap(i32 %turns) noinline {
entry:
  %start = call %row @make(i32 10, i32 20)
  br label %loop
loop:
  %a = phi %row [ %start, %entry ], [ %b, %loop ]
  %b = phi %row [ zeroinitializer, %entry ], [ %bumped, %loop ]
  %i = phi i32 [ 1, %entry ], [ %next, %loop ]
  %old = extractvalue %row %a, 0
  %new = add i32 %old, 1
  %bumped = insertvalue %row %a, i32 %new, 0
  %next = add i32 %i, 1
  %again = icmp ult i32 %i, %turns
  br i1 %again, label %loop, label %done
done:
  call void @expect_row(%row %start, i32 10, i32 20)
  call void @expect_row(%row %a, i32 12, i32 20)
  call void @expect_row(%row %b, i32 2, i32 0)
  call void @expect_row(%row %bumped, i32 13, i32 20)
  ret void
}

define void @members(i1 %first) noinline {
  %row = call %row @make(i32 3, i32 4)
  %a = insertvalue %table { i8 7, [3 x %row] zeroinitializer, ptr @memory }, %row %row, 1, 2
  %part = extractvalue %table %a, 1, 2
  %b = insertvalue %table %a, i32 5, 1, 2, 0
  %changed = extractvalue %table %b, 1, 2
  %either = select i1 %first, %row %part, %row %changed
  %frozen = freeze %row %either
  %c = insertvalue %row %changed, i32 6, 99
  call void @expect_row(%row %frozen, i32 3, i32 4)
  call void @expect_row(%row %changed, i32 5, i32 4)
  call void @expect_row(%row %c, i32 5, i32 6)
  %pointer = extractvalue %table %b, 2
  store [40 x i8] c"0123456789012345678901234567890123456789", ptr %pointer
  %address = getelementptr i8, ptr @memory, i32 39
  %byte = load volatile i8, ptr %address
  %digit = zext i8 %byte to i32
  call void @expect(i32 %digit, i32 57)
  ret void
}

define i32 @main() {
  %turns = load volatile i32, ptr @turns
  %first = icmp ne i32 %turns, 0
  call void @overlap()
  call void @swap(i32 %turns)
  call void @members(i1 %first)
  %failures = load i32, ptr @failures
  ret i32 %failures
}
