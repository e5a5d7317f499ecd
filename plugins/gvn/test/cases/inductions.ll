; Facts that hold only by induction, which no single visit finds.
@cell = global i32 0
declare void @unknown()

; A cycle with two entries.
; check-count @irreducible: 2 = phi
; run: @irreducible(1, 40)
; run: @irreducible(0, 40)
define i32 @irreducible(i1 %c, i32 %n) {
entry:
  br i1 %c, label %a, label %b
a:
  %ia = phi i32 [ 1, %entry ], [ %ib.next, %b ]
  %ja = phi i32 [ 1, %entry ], [ %jb.next, %b ]
  %ja.next = mul i32 %ja, 3
  %ia.next = mul i32 %ia, 3
  br label %b
b:
  %ib = phi i32 [ 5, %entry ], [ %ia.next, %a ]
  %jb = phi i32 [ 5, %entry ], [ %ja.next, %a ]
  %ib.next = add i32 %ib, 2
  %jb.next = add i32 %jb, 2
  %more = icmp slt i32 %ib.next, %n
  br i1 %more, label %a, label %done
done:
  ret i32 %jb.next
}

; check-count @two_walkers: 1 = phi
; check-count @two_walkers: 1 = load
define ptr @two_walkers(ptr %head) {
entry:
  br label %loop
loop:
  %p = phi ptr [ %head, %entry ], [ %p.next, %loop ]
  %q = phi ptr [ %head, %entry ], [ %q.next, %loop ]
  %q.link = getelementptr i8, ptr %q, i64 8
  %q.next = load ptr, ptr %q.link
  %p.link = getelementptr i8, ptr %p, i64 8
  %p.next = load ptr, ptr %p.link
  %end = icmp eq ptr %p.next, null
  br i1 %end, label %done, label %loop
done:
  ret ptr %q
}

; The list may change between the two steps.
; check-count @parted_walkers: 2 = phi
define ptr @parted_walkers(ptr %head) {
entry:
  br label %loop
loop:
  %p = phi ptr [ %head, %entry ], [ %p.next, %loop ]
  %q = phi ptr [ %head, %entry ], [ %q.next, %loop ]
  %q.next = load ptr, ptr %q
  call void @unknown()
  %p.next = load ptr, ptr %p
  %end = icmp eq ptr %p.next, null
  br i1 %end, label %done, label %loop
done:
  ret ptr %q
}

; The call that could change the mode runs only once the mode has changed.
; check-not @mode_in_memory: {{load|call}}
define i32 @mode_in_memory(i32 %n) {
entry:
  store i32 4, ptr @cell
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %mode = load i32, ptr @cell
  %odd = icmp ne i32 %mode, 4
  br i1 %odd, label %change, label %latch
change:
  call void @unknown()
  br label %latch
latch:
  %next = add i32 %i, %mode
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %next
}

; check @fixed_by_arithmetic: ret i32 0
define i32 @fixed_by_arithmetic(i32 %k, ptr %p) {
entry:
  br label %loop
loop:
  %x = phi i32 [ 0, %entry ], [ %y, %loop ]
  %y = mul i32 %x, %k
  %more = load volatile i1, ptr %p
  br i1 %more, label %loop, label %done
done:
  ret i32 %y
}
