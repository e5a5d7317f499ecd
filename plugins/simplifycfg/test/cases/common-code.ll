; passes: simplifycfg<move-common=true>
; check-count @f: 1 store
; check-count @f: 1 load
; check-not @f: nsw
; run: @f(1) = 0
; run: @f(0) = 0
@cell = global i32 3
define i32 @f(i1 %c) {
entry:
  br i1 %c, label %left, label %right
left:
  %a = load i32, ptr @cell
  %b = add nsw i32 %a, 1
  store i32 %b, ptr @cell
  br label %join
right:
  %x = load i32, ptr @cell
  %y = add i32 %x, 1
  store i32 7, ptr @cell
  br label %join
join:
  ret i32 0
}
