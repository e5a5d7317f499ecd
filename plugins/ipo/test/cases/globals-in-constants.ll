; A global lives if live code mentions it within a constant, and what it mentions lives too.
; passes: globaldce
; check: @table =
; check: @inner =
; check: define internal ptr @callback
; check-not: @orphan
; check-not: @dead
@table = internal constant [2 x ptr] [ptr null, ptr @callback]
@inner = internal global [2 x i32] zeroinitializer
@orphan = internal global [2 x i32] zeroinitializer

define internal ptr @callback() {
  ret ptr getelementptr (i8, ptr @inner, i64 4)
}
define internal ptr @dead() {
  ret ptr getelementptr (i8, ptr @orphan, i64 4)
}
define ptr @f() {
  ret ptr getelementptr (i8, ptr @table, i64 8)
}
