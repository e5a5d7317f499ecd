; passes: instcombine-gep
; Choices of an offset, and steps that scale one index.
target datalayout = "e-i64:64"
@cells = global [8 x i32] [i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8]

; check-count @fields: 1 = load
; check @fields: phi i64
; run: @fields(@cells, 0) = 1
; run: @fields(@cells, 3) = 4
; run: @fields(@cells, 2) = 6
; run: @fields(@cells, 9) = 0
define i32 @fields(ptr %p, i32 %k) {
entry:
  switch i32 %k, label %join [ i32 0, label %a  i32 1, label %b  i32 3, label %b  i32 2, label %c ]
a:
  %x = load i32, ptr %p
  br label %join
b:
  %pb = getelementptr inbounds i8, ptr %p, i64 12
  %y = load i32, ptr %pb
  br label %join
c:
  %pc = getelementptr inbounds i8, ptr %p, i64 20
  %z = load i32, ptr %pc
  br label %join
join:
  %r = phi i32 [ 0, %entry ], [ %x, %a ], [ %y, %b ], [ %z, %c ]
  ret i32 %r
}

; check-count @addresses: 1 getelementptr
; check-not @addresses: inbounds
; run: @addresses(@cells, 0) = 1
; run: @addresses(@cells, 2) = 3
; run: @addresses(@cells, 7) = 1
define i32 @addresses(ptr %p, i32 %k) {
entry:
  switch i32 %k, label %join [ i32 0, label %join  i32 1, label %b  i32 2, label %c ]
b:
  %pb = getelementptr inbounds i8, ptr %p, i64 4
  br label %join
c:
  %pc = getelementptr i8, ptr %p, i64 8
  br label %join
join:
  %q = phi ptr [ %p, %entry ], [ %p, %entry ], [ %pb, %b ], [ %pc, %c ]
  %r = load i32, ptr %q
  ret i32 %r
}

; check-count @stores: 1 store i32
; run: @stores(@cells, 1, 1)
define void @stores(ptr %p, i1 %c, i64 %i) {
entry:
  br i1 %c, label %a, label %b
a:
  %pa = getelementptr [2 x i32], ptr %p, i64 %i, i64 0
  store i32 9, ptr %pa
  br label %join
b:
  %pb = getelementptr [2 x i32], ptr %p, i64 %i, i64 1
  store i32 9, ptr %pb
  br label %join
join:
  ret void
}

; check-count @different_values: 2 store i32
define void @different_values(ptr %p, i1 %c) {
entry:
  br i1 %c, label %a, label %b
a:
  %pa = getelementptr i32, ptr %p, i64 1
  store i32 8, ptr %pa
  br label %join
b:
  %pb = getelementptr i32, ptr %p, i64 2
  store i32 9, ptr %pb
  br label %join
join:
  ret void
}

; check @selected: select i1 %c, i64 %i, i64 0
define ptr @selected(ptr %p, i1 %c, i64 %i) {
  %q = getelementptr inbounds i32, ptr %p, i64 %i
  %r = select i1 %c, ptr %q, ptr %p
  ret ptr %r
}

; check @two_bases: select i1 %c, ptr
define ptr @two_bases(ptr %p, ptr %q, i1 %c, i64 %i) {
  %a = getelementptr i32, ptr %p, i64 %i
  %b = getelementptr i32, ptr %q, i64 1
  %r = select i1 %c, ptr %a, ptr %b
  ret ptr %r
}

; The scaled index alone may leave the object.
; check @diagonal: getelementptr [12 x i8], ptr %p, i64 %i
; run: @diagonal(@cells, 2) = 6
define i32 @diagonal(ptr %p, i64 %i) {
  %j = add nsw i64 %i, -1
  %q = getelementptr inbounds [2 x i32], ptr %p, i64 %i, i64 %j
  %r = load i32, ptr %q
  ret i32 %r
}

; A narrow sum may wrap before it is extended.
; check @narrow: add i8
define ptr @narrow(ptr %p, i8 %i) {
  %j = add i8 %i, 1
  %q = getelementptr [2 x i32], ptr %p, i8 %i, i8 %j
  ret ptr %q
}
