; Loads whose address a phi or a select chooses.
@cells = global [8 x i32] [i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 0]

; check-count @field: 2 = load
; run: @field(@cells, 1) = 4
; run: @field(@cells, 0) = 8
define i32 @field(ptr %a, i1 %c) {
entry:
  %b = getelementptr i32, ptr %a, i64 2
  br i1 %c, label %left, label %right
left:
  %a1 = getelementptr i32, ptr %a, i64 1
  %x = load i32, ptr %a1
  br label %join
right:
  %b1 = getelementptr i8, ptr %a, i64 12
  %y = load i32, ptr %b1
  br label %join
join:
  %p = phi ptr [ %a, %left ], [ %b, %right ]
  %first = phi i32 [ %x, %left ], [ %y, %right ]
  %p1 = getelementptr i32, ptr %p, i64 1
  %again = load i32, ptr %p1
  %r = add i32 %first, %again
  ret i32 %r
}

; check-count @index: 2 = load
; run: @index(@cells, 4, 2) = 3
define i32 @index(ptr %a, i64 %i, i64 %j) {
  %ai = getelementptr i32, ptr %a, i64 %i
  %aj = getelementptr i32, ptr %a, i64 %j
  %x = load i32, ptr %ai
  %y = load i32, ptr %aj
  %less = icmp slt i32 %x, %y
  %k = select i1 %less, i64 %i, i64 %j
  %ak = getelementptr i32, ptr %a, i64 %k
  %r = load i32, ptr %ak
  ret i32 %r
}

; A store may have changed one of the two.
; check @overwritten: load i32, ptr %least
define i32 @overwritten(ptr noalias %p, ptr %q, ptr %other) {
  %x = load i32, ptr %p
  %y = load i32, ptr %q
  %less = icmp slt i32 %x, %y
  %least = select i1 %less, ptr %p, ptr %q
  store i32 0, ptr %other
  %r = load i32, ptr %least
  ret i32 %r
}

; The test at the bottom has read what the top reads next.
; check-count @scan: 2 = load
; run: @scan(@cells) = 28
define i32 @scan(ptr %start) {
entry:
  %head = load i32, ptr %start
  %empty = icmp eq i32 %head, 0
  br i1 %empty, label %done, label %loop
loop:
  %p = phi ptr [ %start, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %x = load i32, ptr %p
  %more = add i32 %sum, %x
  %next = getelementptr i32, ptr %p, i64 1
  %y = load i32, ptr %next
  %end = icmp eq i32 %y, 0
  br i1 %end, label %done, label %loop
done:
  %r = phi i32 [ 0, %entry ], [ %more, %loop ]
  ret i32 %r
}

; One load before the branch serves both the join and the other arm.
; check-count @sibling: 1 = load
; run: @sibling(@cells, 0) = 2
; run: @sibling(@cells, -3) = -1
define i32 @sibling(ptr %p, i32 %x) {
entry:
  %positive = icmp sgt i32 %x, 0
  br i1 %positive, label %update, label %test
update:
  %u = getelementptr i32, ptr %p, i64 1
  store i32 %x, ptr %u
  br label %join
test:
  %zero = icmp eq i32 %x, 0
  br i1 %zero, label %join, label %early
early:
  %e = getelementptr inbounds i32, ptr %p, i64 1
  %seen = load i32, ptr %e
  %sum = add i32 %seen, %x
  ret i32 %sum
join:
  %j = getelementptr i32, ptr %p, i64 1
  %v = load i32, ptr %j
  ret i32 %v
}
