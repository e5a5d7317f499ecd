; passes: correlated-propagation
; check @nested: ret i1 true
; check @counter: urem
; check @counter: ret i1 true
; check @states: ret i1 false
; check @wraps: srem
; check @wraps: ret i1 %positive
; run: @counter() = 1
; run: @wraps() = 0
; run: @states(5) = 0
@cell = global i8 0
define i1 @nested(i64 %i, i64 %n, i64 %length) {
  %fits = icmp ule i64 %n, %length
  br i1 %fits, label %outer, label %no
outer:
  %below = icmp ult i64 %i, %n
  br i1 %below, label %inner, label %no
inner:
  %safe = icmp ult i64 %i, %length
  ret i1 %safe
no:
  ret i1 false
}
define i1 @counter() {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %digit = srem i8 %i, 10
  store i8 %digit, ptr @cell
  %next = add i8 %i, 1
  %again = icmp ult i8 %next, 100
  br i1 %again, label %loop, label %exit
exit:
  %small = icmp slt i8 %i, 100
  ret i1 %small
}
; Only an optimistic solution sees that two phis which feed each other stay small.
define i1 @states(i32 %n) {
entry:
  br label %loop
loop:
  %a = phi i32 [ 1, %entry ], [ %b, %loop ]
  %b = phi i32 [ 2, %entry ], [ %a, %loop ]
  %left = phi i32 [ %n, %entry ], [ %fewer, %loop ]
  %fewer = add i32 %left, -1
  %again = icmp ne i32 %fewer, 0
  br i1 %again, label %loop, label %exit
exit:
  %large = icmp ugt i32 %a, 2
  ret i1 %large
}
define i1 @wraps() {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %digit = srem i8 %i, 10
  store i8 %digit, ptr @cell
  %next = add i8 %i, 1
  %positive = icmp sgt i8 %i, -1
  %again = icmp ult i8 %next, 200
  br i1 %again, label %loop, label %exit
exit:
  ret i1 %positive
}
