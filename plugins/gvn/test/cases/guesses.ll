; Guesses about the phis of a loop's header, where they hold and where they must not.

; The flag is tested, and takes its next value from another phi of the header, which changes.
; check-count @relayed: 3 = phi
; run: @relayed(5) = 1
define i32 @relayed(i32 %n) {
entry:
  br label %loop
loop:
  %flag = phi i32 [ 0, %entry ], [ %relay, %loop ]
  %relay = phi i32 [ 0, %entry ], [ 1, %loop ]
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %set = icmp eq i32 %flag, 7
  %step = select i1 %set, i32 2, i32 1
  %next = add i32 %i, %step
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %flag
}

; The counter that survives may wrap, as the other did.
; check-count @wrapping: 1 = phi
; check-not @wrapping: nsw
define i8 @wrapping(i8 %start, ptr %p) {
entry:
  br label %loop
loop:
  %a = phi i8 [ %start, %entry ], [ %a.next, %loop ]
  %b = phi i8 [ %start, %entry ], [ %b.next, %loop ]
  %a.next = add nsw i8 %a, 1
  %b.next = add i8 %b, 1
  store i8 %a.next, ptr %p
  %more = icmp ne i8 %b.next, 0
  br i1 %more, label %loop, label %done
done:
  ret i8 %b
}

; Loads of one address may differ.
; check-count @loaded: 2 = phi
define i32 @loaded(ptr %p) {
entry:
  br label %loop
loop:
  %a = phi i32 [ 0, %entry ], [ %x, %loop ]
  %b = phi i32 [ 0, %entry ], [ %y, %loop ]
  %x = load volatile i32, ptr %p
  %y = load volatile i32, ptr %p
  %more = icmp eq i32 %a, %b
  br i1 %more, label %loop, label %done
done:
  ret i32 %a
}
