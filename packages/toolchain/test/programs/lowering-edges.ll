; Edges that cannot simply be split: two computed jumps that share targets with phis, one of them listed twice.

@targets = internal constant [3 x ptr] [ptr blockaddress(@run, %add), ptr blockaddress(@run, %double), ptr blockaddress(@run, %done)]
@program = internal constant [6 x i8] c"\00\01\01\00\01\02"

define i32 @run(i1 %skip) noinline {
entry:
  br i1 %skip, label %done, label %add
add:
  %a = phi i32 [ 1, %entry ], [ %sum, %add ], [ %twice, %double ], [ %twice, %double ]
  %pa = phi ptr [ @program, %entry ], [ %na, %add ], [ %nd, %double ], [ %nd, %double ]
  %sum = add i32 %a, 3
  %na = getelementptr i8, ptr %pa, i32 1
  %oa = load i8, ptr %na
  %ta = getelementptr ptr, ptr @targets, i8 %oa
  %ja = load ptr, ptr %ta
  indirectbr ptr %ja, [label %add, label %double, label %done]
double:
  %d = phi i32 [ %sum, %add ], [ %twice, %double ]
  %pd = phi ptr [ %na, %add ], [ %nd, %double ]
  %twice = shl i32 %d, 1
  %nd = getelementptr i8, ptr %pd, i32 1
  %od = load i8, ptr %nd
  %td = getelementptr ptr, ptr @targets, i8 %od
  %jd = load ptr, ptr %td
  indirectbr ptr %jd, [label %add, label %double, label %add, label %done]
done:
  %result = phi i32 [ 7, %entry ], [ %sum, %add ], [ %twice, %double ]
  ret i32 %result
}

define i32 @main() {
  %skipped = call i32 @run(i1 true)
  %ran = call i32 @run(i1 false)
  %sum = add i32 %skipped, %ran
  %wrong = icmp ne i32 %sum, 45
  %status = zext i1 %wrong to i32
  ret i32 %status
}
