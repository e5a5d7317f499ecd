; A merged step keeps only the promises that still hold.
; passes: instcombine-gep<merge=always>

@a = global [24 x i32] [i32 -29, i32 8, i32 45, i32 -19, i32 18, i32 55, i32 -9, i32 28, i32 -36, i32 1, i32 38, i32 -26, i32 11, i32 48, i32 -16, i32 21, i32 58, i32 -6, i32 31, i32 -33, i32 4, i32 41, i32 -23, i32 14]
@b = global [24 x i32] zeroinitializer

; check @both: getelementptr inbounds i32, ptr %p
; run: @both(@a, 9, -2)
define i32 @both(ptr %p, i64 %i, i64 %j) {
  %row = getelementptr inbounds i32, ptr %p, i64 %i
  %cell = getelementptr inbounds i32, ptr %row, i64 %j
  %x = load i32, ptr %cell
  ret i32 %x
}

; check @one: getelementptr i32, ptr %p
; run: @one(@a, 100, -98)
define i32 @one(ptr %p, i64 %i, i64 %j) {
  %row = getelementptr i32, ptr %p, i64 %i
  %cell = getelementptr nusw i32, ptr %row, i64 %j
  %x = load i32, ptr %cell
  ret i32 %x
}

; The sum of two offsets may overflow though neither step does.
; check @signed: getelementptr i32, ptr %p
define i32 @signed(ptr %p, i64 %i, i64 %j) {
  %row = getelementptr nusw i32, ptr %p, i64 %i
  %cell = getelementptr nusw i32, ptr %row, i64 %j
  %x = load i32, ptr %cell
  ret i32 %x
}

; check @unsigned: getelementptr nuw i32, ptr %p
; run: @unsigned(@a, 1, 2)
define i32 @unsigned(ptr %p, i64 %i, i64 %j) {
  %row = getelementptr nuw i32, ptr %p, i64 %i
  %cell = getelementptr nuw i32, ptr %row, i64 %j
  %x = load i32, ptr %cell
  ret i32 %x
}

; Narrow indices are added at full width.
; check @narrow: add i64
; run: @narrow(@a, -100, 103)
define i32 @narrow(ptr %p, i8 %i, i8 %j) {
  %row = getelementptr i32, ptr %p, i8 %i
  %cell = getelementptr i32, ptr %row, i8 %j
  %x = load i32, ptr %cell
  ret i32 %x
}

; check @other_units: ptr %row
define i32 @other_units(ptr %p, i64 %i, i64 %j) {
  %row = getelementptr i16, ptr %p, i64 %i
  %cell = getelementptr i32, ptr %row, i64 %j
  %x = load i32, ptr %cell
  ret i32 %x
}
