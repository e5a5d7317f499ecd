; A vector of many bits is unpacked and packed by halves, and every lane stays in its place.
@pattern = global i200 u0x80000000000000010000000000000004000000000000000003
@result = global i200 0

define i32 @main() {
  %lanes = load volatile <200 x i1>, ptr @pattern
  %moved = extractelement <200 x i1> %lanes, i32 136
  %cleared = insertelement <200 x i1> %lanes, i1 false, i32 74
  %set = insertelement <200 x i1> %cleared, i1 %moved, i32 193
  store volatile <200 x i1> %set, ptr @result
  %found = load volatile i200, ptr @result
  %wrong = icmp ne i200 %found, u0x82000000000000010000000000000000000000000000000003
  %status = zext i1 %wrong to i32
  ret i32 %status
}
