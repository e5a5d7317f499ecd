; A bounds check leaves the loop, unless the iterations before it fails can be observed.
; passes: indvars,simple-loop-unswitch
; check-not @pure: %inside
; check @stores: %inside
; check @reports: %inside
; run: @pure(3, 3) = 27
; run: @pure(3, 2) = 2
; run: @pure(0, 5) = 5
; run: @pure(1, 0) = 0
; run: @reports(3, 2) = 9

@out = global i32 0

define i32 @pure(i32 noundef %n, i32 noundef %length) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %checked ]
  %s = phi i32 [ 1, %entry ], [ %more, %checked ]
  %inside = icmp ult i32 %i, %length
  br i1 %inside, label %checked, label %fail
checked:
  %more = mul i32 %s, 3
  %next = add i32 %i, 1
  %go = icmp ne i32 %next, %n
  br i1 %go, label %loop, label %exit
exit:
  ret i32 %more
fail:
  ret i32 %i
}

define i32 @stores(i32 noundef %n, i32 noundef %length) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %checked ]
  %s = phi i32 [ 1, %entry ], [ %more, %checked ]
  %inside = icmp ult i32 %i, %length
  br i1 %inside, label %checked, label %fail
checked:
  %more = mul i32 %s, 3
  store i32 %i, ptr @out
  %next = add i32 %i, 1
  %go = icmp ne i32 %next, %n
  br i1 %go, label %loop, label %exit
exit:
  ret i32 %more
fail:
  ret i32 0
}

define i32 @reports(i32 noundef %n, i32 noundef %length) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %checked ]
  %s = phi i32 [ 1, %entry ], [ %more, %checked ]
  %inside = icmp ult i32 %i, %length
  br i1 %inside, label %checked, label %fail
checked:
  %more = mul i32 %s, 3
  %next = add i32 %i, 1
  %go = icmp ne i32 %next, %n
  br i1 %go, label %loop, label %exit
exit:
  ret i32 %more
fail:
  ret i32 %s
}
