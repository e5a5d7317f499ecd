; Two tests of a loop's counters become one branch. A test of what the loop computes stays apart.
; check @counters: select i1
; check-not @data: select i1
; run: @counters(3, 5) = 3
; run: @counters(9, 4) = 3
; run: @data(9, 4) = 2
define i32 @counters(i32 %n, i32 %m) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %i.next, %body ]
  %j = phi i32 [ -1, %entry ], [ %j.next, %body ]
  %first = icmp slt i32 %i, %n
  br i1 %first, label %also, label %exit
also:
  %second = icmp slt i32 %j, %m
  br i1 %second, label %body, label %exit
body:
  %i.next = add i32 %i, 1
  %j.next = add i32 %j, 2
  br label %head
exit:
  ret i32 %i
}

define i32 @data(i32 %n, i32 %m) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %i.next, %body ]
  %j = phi i32 [ 1, %entry ], [ %j.next, %body ]
  %first = icmp slt i32 %i, %n
  br i1 %first, label %also, label %exit
also:
  %second = icmp slt i32 %j, %m
  br i1 %second, label %body, label %exit
body:
  %i.next = add i32 %i, 1
  %j.next = mul i32 %j, 3
  br label %head
exit:
  ret i32 %i
}
