; passes: simplifycfg<lookup-tables=true>
; check-not: switch i
; check @scattered: @switch.table.scattered
; check-not @linear: load
; run: @scattered(-1) = 700
; run: @scattered(1) = 4
; run: @scattered(2) = 12
; run: @scattered(3) = 4
; run: @linear(2) = 7
; run: @linear(200) = 0
define i32 @scattered(i32 %x) {
entry:
  switch i32 %x, label %join [ i32 -1, label %a  i32 0, label %b  i32 2, label %c ]
a:
  br label %join
b:
  br label %join
c:
  br label %join
join:
  %r = phi i32 [ 4, %entry ], [ 700, %a ], [ 3, %b ], [ 12, %c ]
  ret i32 %r
}
define i32 @linear(i8 %x) {
entry:
  switch i8 %x, label %join [ i8 1, label %a  i8 2, label %b  i8 3, label %c ]
a:
  br label %join
b:
  br label %join
c:
  br label %join
join:
  %r = phi i32 [ 0, %entry ], [ 5, %a ], [ 7, %b ], [ 9, %c ]
  ret i32 %r
}
