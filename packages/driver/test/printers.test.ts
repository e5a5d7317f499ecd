import { optimize } from "@ordo/driver";
import { printModule } from "@ordo/llvm-ir";
import { expect, test } from "vitest";

const LOOP = `define void @f(i32 %0) {
  br label %2

2:
  %3 = phi i32 [ 0, %1 ], [ %4, %2 ]
  %4 = add i32 %3, 2
  %5 = icmp ult i32 %4, 10
  br i1 %5, label %2, label %6

6:
  ret void
}`;

async function report(text, name) {
  const lines = [];
  const module = await optimize(text, { passes: `print<${name}>`, log: (line) => lines.push(line) });
  expect(printModule(module)).toBe(printModule(await optimize(text, { passes: "verify" })));
  return lines.join("\n");
}

test("the reports spell blocks and values as the text does", async () => {
  expect(await report(LOOP, "dominators")).toBe(
    "dominators of @f:\n  %1 is the entry\n  %2 is under %1\n  %6 is under %2",
  );
  expect(await report(LOOP, "loops")).toBe("loops of @f:\n  loop at depth 1: %2");
  expect(await report(LOOP, "scalar-evolution")).toMatch(/%3 = {0,\+,2}<%2>\n.*loop %2: back edges 4/s);
});

test("the call graph lists callees first", async () => {
  const define = (name, ...callees) =>
    `define void @${name}(ptr %p) {\n${callees.map((callee) => `call void ${callee}(ptr %p)\n`).join("")}ret void\n}`;
  const text = [
    define("main", "@even", "@even", "%p"),
    define("even", "@odd"),
    define("odd", "@even", "@leaf"),
    define("leaf"),
  ];
  expect((await report(text.join("\n"), "call-graph")).split("\n")).toEqual([
    "@leaf calls nothing",
    "@even calls @odd (recursive)",
    "@odd calls @even, @leaf (recursive)",
    "@main calls @even, through pointers",
  ]);
});
