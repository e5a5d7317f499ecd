; The sum of the inner loop gets a temporary array. The value that the outer loop carries comes from that array one
; iteration earlier, but must not live there: in the first iteration that cell lies before the array.
; passes: polly-scop<process-unprofitable=true>
; check: alloca [8192 x i32]
; run: @f(5, 3) = 64
@a = global [8 x i32] zeroinitializer

define i32 @f(i32 %n, i32 %m) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 1, %entry ], [ %i.next, %latch ]
  %carried = phi i32 [ 1, %entry ], [ %merged, %latch ]
  %runs = icmp sle i32 %i, %m
  br i1 %runs, label %before, label %latch
before:
  %start = add i32 %carried, 0
  br label %inner
inner:
  %j = phi i32 [ %i, %before ], [ %j.next, %inner ]
  %sum = phi i32 [ %start, %before ], [ %grown, %inner ]
  %grown = add i32 %sum, %sum
  %j.next = add nsw i32 %j, 1
  %more = icmp sle i32 %j.next, %m
  br i1 %more, label %inner, label %latch
latch:
  %merged = phi i32 [ %carried, %outer ], [ %grown, %inner ]
  %i.next = add nsw i32 %i, 1
  %again = icmp sle i32 %i.next, %n
  br i1 %again, label %outer, label %done
done:
  ret i32 %merged
}
