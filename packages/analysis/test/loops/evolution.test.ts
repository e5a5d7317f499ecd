import { parseModule } from "@ordo/llvm-ir";
import { expect, test } from "vitest";
import { loops, scalarEvolution } from "../../src/index.ts";

function report(analysis, text) {
  const fn = parseModule(text).getFunction("f");
  return analysis.print(fn.analysis(analysis), fn);
}

const nest = (flag) => `define void @f(ptr %p, i32 %n, i32 %width) {
  entry:
    %any = icmp sgt i32 %n, 0
    br i1 %any, label %rows, label %exit
  rows:
    %y = phi i32 [ 0, %entry ], [ %y.next, %row.end ]
    %row = mul ${flag} i32 %y, %width
    br label %columns
  columns:
    %x = phi i32 [ 0, %rows ], [ %x.next, %columns ]
    %index = add ${flag} i32 %row, %x
    %at = getelementptr i32, ptr %p, i32 %index
    %x.next = add i32 %x, 1
    %more = icmp ne i32 %x.next, 8
    br i1 %more, label %columns, label %row.end
  row.end:
    %y.next = add nsw i32 %y, 1
    %again = icmp slt i32 %y.next, %n
    br i1 %again, label %rows, label %exit
  exit:
    ret void
}`;

test("an index that cannot wrap makes an address a recurrence of both loops", () => {
  const text = report(scalarEvolution, nest("nsw"));
  expect(text).toContain("%at = {{%p,+,(4 * (sext %width to i64))}<%rows>,+,4}<%columns>");
  expect(text).toContain("loop %rows: back edges (-1 + %n), at most 2147483646");
  expect(text).toContain("loop %columns: back edges 7, at most 7");
});

test("an index that may wrap stays under its extension", () => {
  expect(report(scalarEvolution, nest(""))).toContain("(sext {{0,+,%width}<%rows>,+,1}<%columns> to i64)");
});

test("the forest nests loops, and takes a cycle with two entries for none", () => {
  expect(report(loops, nest(""))).toBe("loop at depth 1: %rows %columns %row.end\nloop at depth 2: %columns\n");
  const tangle = `define void @f(i1 %c) {
    entry:
      br label %outer
    outer:
      br i1 %c, label %a, label %b
    a:
      br i1 %c, label %b, label %outer
    b:
      br label %a
    lost:
      br i1 %c, label %lost, label %a
  }`;
  expect(report(loops, tangle)).toMatch(/^loop at depth 1: %outer (%a %b|%b %a)\n$/);
});
