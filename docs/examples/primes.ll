; Counts the primes below ten million with the sieve of Eratosthenes.
; It names no target, so it is compiled for the host:  ordo run docs/examples/primes.ll

@composite = internal global [10000000 x i8] zeroinitializer
@report = private constant [31 x i8] c"There are %d primes below %d.\0A\00"

declare i32 @printf(ptr, ...)

; Marks 2p, 3p, ... as composite.
define internal void @cross_out(i32 %prime, i32 %limit) {
entry:
  br label %next

next:
  %previous = phi i32 [ %prime, %entry ], [ %multiple, %mark ]
  %multiple = add nsw i32 %previous, %prime
  %inside = icmp slt i32 %multiple, %limit
  br i1 %inside, label %mark, label %done

mark:
  %cell = getelementptr inbounds i8, ptr @composite, i32 %multiple
  store i8 1, ptr %cell
  br label %next

done:
  ret void
}

define i32 @main() {
entry:
  br label %test

test:
  %number = phi i32 [ 2, %entry ], [ %successor, %advance ]
  %count = phi i32 [ 0, %entry ], [ %total, %advance ]
  %cell = getelementptr inbounds i8, ptr @composite, i32 %number
  %mark = load i8, ptr %cell
  %is_prime = icmp eq i8 %mark, 0
  br i1 %is_prime, label %found, label %advance

found:
  call void @cross_out(i32 %number, i32 10000000)
  %one_more = add nsw i32 %count, 1
  br label %advance

advance:
  %total = phi i32 [ %count, %test ], [ %one_more, %found ]
  %successor = add nsw i32 %number, 1
  %more = icmp slt i32 %successor, 10000000
  br i1 %more, label %test, label %done

done:
  call i32 (ptr, ...) @printf(ptr @report, i32 %total, i32 10000000)
  ret i32 0
}
