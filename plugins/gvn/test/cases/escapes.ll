; What calls, fences and atomics may do to memory that others can reach.
@watched = global ptr null
declare void @unknown()
declare i32 @setjmp(ptr) returns_twice
declare i32 @pure(i32) nounwind willreturn memory(none)

; Only the second call can reach the slot.
; check-count @before: 1 = load
; check @before: mul i32 %x, %late
define i32 @before(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  call void @unknown()
  %early = load i32, ptr %slot
  store ptr %slot, ptr @watched
  call void @unknown()
  %late = load i32, ptr %slot
  %r = mul i32 %early, %late
  ret i32 %r
}

; The slot has escaped in the trip before.
; check @round_a_loop: = load
define i32 @round_a_loop(i32 %x) {
entry:
  %slot = alloca i32
  br label %loop
loop:
  store i32 %x, ptr %slot
  call void @unknown()
  %r = load i32, ptr %slot
  store ptr %slot, ptr @watched
  %more = icmp eq i32 %r, 1
  br i1 %more, label %loop, label %done
done:
  ret i32 %r
}

; check @second_return: = load
define i32 @second_return(ptr %buffer, i32 %x) {
  %slot = alloca i32
  %again = call i32 @setjmp(ptr %buffer)
  store i32 %x, ptr %slot
  call void @unknown()
  %r = load i32, ptr %slot
  store ptr %slot, ptr @watched
  call void @unknown()
  ret i32 %r
}

; check-count @acquired: 3 = load i32
define i32 @acquired(ptr noalias %p, ptr %flag) {
  %a = load i32, ptr %p
  fence acquire
  %b = load i32, ptr %p
  %set = load atomic i8, ptr %flag acquire, align 1
  %c = load i32, ptr %p
  %ab = add i32 %a, %b
  %r = add i32 %ab, %c
  ret i32 %r
}

; check @unshared: ret i32 %x
define i32 @unshared(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  fence seq_cst
  %r = load i32, ptr %slot
  ret i32 %r
}

; check-count @kept_apart: 4 = call
define i32 @kept_apart(i32 %x) {
  %a = call i32 @pure(i32 %x) nomerge
  %b = call i32 @pure(i32 %x) nomerge
  %c = call i32 @pure(i32 %x) convergent
  %d = call i32 @pure(i32 %x) convergent
  %ab = add i32 %a, %b
  %cd = add i32 %c, %d
  %r = mul i32 %ab, %cd
  ret i32 %r
}
