import { expect, test } from "vitest";
import { lower } from "./machine.ts";

function switchOver(values, targetOf = (i) => i) {
  const targets = [...new Set(values.map((_, i) => targetOf(i)))];
  return lower(`define i32 @f(i32 %x) {
    switch i32 %x, label %other [ ${values.map((value, i) => `i32 ${value}, label %case${targetOf(i)}`).join("\n")} ]
    ${targets.map((target) => `case${target}:\nret i32 ${target}`).join("\n")}
    other:\nret i32 -1\n}`);
}

/** The text of the block with that label. */
const blockOf = (ir, label) => ir.match(new RegExp(`^${label}:.*\\n((?:  .*\\n)*)`, "m"))[1];

test("a dense switch is one range check and a table", () => {
  const { ofKind } = switchOver([10, 11, 12, 14, 15, 17]);
  expect(ofKind("condbr")).toHaveLength(1);
  expect(ofKind("jumptable").map((node) => node.targets.length)).toEqual([8]);
});

test("a switch with few targets tests bits", () => {
  const { ofKind } = switchOver([1, 5, 9, 13, 20, 27], () => 0);
  expect([ofKind("jumptable").length, ofKind("condbr").length]).toEqual([0, 2]);
});

test("a sparse switch is a tree", () => {
  const { ir, ofKind } = switchOver(Array.from({ length: 64 }, (_, i) => i * 1000));
  expect(ofKind("jumptable")).toEqual([]);
  expect(ir).toContain("icmp slt i32 %x, 32000");
});

test("the cases that share a target with phis share one edge to it", () => {
  const { ir } = lower(`define i32 @f(i32 %x) {
    entry:\nswitch i32 %x, label %join [ i32 1, label %next\ni32 500, label %next\ni32 9000, label %first ]
    first:\nbr label %next
    next:\n%a = phi i32 [ 1, %entry ], [ 1, %entry ], [ 2, %first ]\nbr label %join
    join:\n%b = phi i32 [ 0, %entry ], [ %a, %next ]\nret i32 %b\n}`);
  expect(blockOf(ir, "next").match(/\[/g)).toHaveLength(2);
});

test("a branch on two comparisons becomes two branches, unless their conjunction is needed", () => {
  const branches = (result) =>
    lower(`define i1 @f(i32 %x, i32 %y) {
      %p = icmp eq i32 %x, 1\n%q = icmp eq i32 %y, 2\n%both = and i1 %p, %q
      br i1 %both, label %yes, label %no\nyes:\nret i1 ${result}\nno:\nret i1 false\n}`).ofKind("condbr").length;
  expect([branches("true"), branches("%both")]).toEqual([2, 1]);
});

test("a load sinks to the one successor that needs it, but not past a store", () => {
  const later = (between) =>
    blockOf(
      lower(`define i32 @f(ptr %p, ptr %q, i1 %c) {
        %field = getelementptr i8, ptr %p, i32 8\n%v = load i32, ptr %field\n${between}
        br i1 %c, label %yes, label %no\nyes:\nret i32 %v\nno:\nret i32 0\n}`).ir,
      "yes",
    );
  expect(later("")).toMatch(/getelementptr.*\n.*load/);
  expect(later("store i32 0, ptr %q")).not.toContain("load");
});

test("nothing but an address is computed again in a loop", () => {
  const { ir } = lower(`define void @f(ptr %p, i32 %x) {
    entry:\n%field = getelementptr i8, ptr %p, i32 8\n%twice = shl i32 %x, 1\nbr label %loop
    loop:\nstore volatile i32 %twice, ptr %field\nbr label %loop\n}`);
  expect(blockOf(ir, "loop")).toContain("getelementptr");
  expect(blockOf(ir, "loop")).not.toContain("shl");
});

test("each invoke gets a landing pad of its own", () => {
  const { ofKind } = lower(`declare i32 @g()\ndeclare i32 @personality(...)
    define i32 @f() personality ptr @personality {
    entry:\n%a = invoke i32 @g() to label %next unwind label %pad
    next:\n%b = invoke i32 @g() to label %done unwind label %pad
    done:\nret i32 %b
    pad:\n%last = phi i32 [ 0, %entry ], [ %a, %next ]\n%e = landingpad { ptr, i32 } cleanup\nret i32 %last\n}`);
  expect(ofKind("landingpad")).toHaveLength(2);
});

test("an atomic update that the machine lacks is a loop, and one that is too wide calls the library", () => {
  const update = (type) =>
    lower(`define ${type} @f(ptr %p) {\n%r = atomicrmw add ptr %p, ${type} 1 seq_cst\nret ${type} %r\n}`);
  expect(update("i32").ofKind("cmpxchg")).toHaveLength(1);
  expect(update("i64").ir).toContain("@__atomic_compare_exchange");
});

test("a large switch into one phi stays in proportion", () => {
  const cases = Array.from({ length: 5000 }, (_, i) => i);
  const { ofKind } = lower(`define i32 @f(i32 %x) {
    entry:\nswitch i32 %x, label %done [ ${cases.map((i) => `i32 ${i}, label %c${i}`).join("\n")} ]
    ${cases.map((i) => `c${i}:\nbr label %done`).join("\n")}
    done:\n%r = phi i32 [ -1, %entry ], ${cases.map((i) => `[ ${i}, %c${i} ]`).join(", ")}\nret i32 %r\n}`);
  expect(ofKind("jumptable")).toHaveLength(1);
  expect(ofKind("br").length).toBeLessThan(cases.length + 5);
});
