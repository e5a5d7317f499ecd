; A load of whole lanes of a stored vector takes those lanes, and no poison from the others.
; check-not @upper_half: load
; run: @upper_half(3, 4) = 17179869187
; check-not @float_lane: load
; run: @float_lane(1065353216)
; check @across_lanes: load
; run: @across_lanes(67305985, 134678021) = 100992003

@cells = global [4 x i32] zeroinitializer, align 16

define i64 @upper_half(i32 %x, i32 %y) {
  %third = insertelement <4 x i32> poison, i32 %x, i32 2
  %vector = insertelement <4 x i32> %third, i32 %y, i32 3
  store <4 x i32> %vector, ptr @cells
  %half = load i64, ptr getelementptr (i8, ptr @cells, i64 8)
  ret i64 %half
}

define float @float_lane(i32 %x) {
  %vector = insertelement <4 x i32> poison, i32 %x, i32 1
  store <4 x i32> %vector, ptr @cells
  %lane = load float, ptr getelementptr (i8, ptr @cells, i64 4)
  ret float %lane
}

define i32 @across_lanes(i32 %x, i32 %y) {
  %first = insertelement <4 x i32> poison, i32 %x, i32 0
  %vector = insertelement <4 x i32> %first, i32 %y, i32 1
  store <4 x i32> %vector, ptr @cells
  %middle = load i32, ptr getelementptr (i8, ptr @cells, i64 2), align 2
  ret i32 %middle
}
