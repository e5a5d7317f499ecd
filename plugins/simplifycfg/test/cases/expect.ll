; passes: lower-expect
; check-not @f: llvm.expect
; check: !"branch_weights", i32 1, i32 2000
declare i64 @llvm.expect.i64(i64, i64)
define i32 @f(i64 %x) {
  %hint = call i64 @llvm.expect.i64(i64 %x, i64 0)
  %c = icmp ne i64 %hint, 0
  br i1 %c, label %rare, label %usual
rare:
  ret i32 1
usual:
  ret i32 0
}
