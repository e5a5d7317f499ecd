import { constants, types } from "@ordo/core";
import { parseModule } from "@ordo/llvm-ir";
import { expect, test } from "vitest";
import {
  impliedCondition,
  isNeverPoison,
  isSafeToSpeculate,
  simplifyInstruction,
  ValueFacts,
} from "../../src/index.ts";

function parse(body: string) {
  const fn = parseModule(`define void @f(i32 %x, i32 noundef %y, ptr %p) {\nentry:\n${body}\nret void\n}`).getFunction(
    "f",
  )!;
  return { fn, named: Object.fromEntries([...fn.instructions].map((instruction) => [instruction.name, instruction])) };
}

test("a counter keeps the bits that its step preserves, and its sign only by its flag", () => {
  const { fn, named } = parse(`br label %loop
    loop: %i = phi i32 [ 0, %entry ], [ %next, %loop ]
    %next = add nsw i32 %i, 4
    %again = icmp ne i32 %next, %x
    br i1 %again, label %loop, label %exit
    exit:`);
  expect(`${new ValueFacts(fn).knownBits(named.i)}`).toBe(`0${"?".repeat(29)}00`);
  expect(`${new ValueFacts(fn, { ignoresFlags: true }).knownBits(named.i)}`).toBe(`${"?".repeat(30)}00`);
});

test("forgetting an instruction forgets what was computed from it", () => {
  const { fn, named } = parse("%low = and i32 %x, 15\n%shifted = shl i32 %low, 1");
  const facts = new ValueFacts(fn, { remembers: true });
  expect(facts.knownBits(named.shifted).leadingZeros).toBe(27);
  named.low.setOperand(1, constants.int(types.i32, 255));
  facts.forget(named.low);
  expect(facts.knownBits(named.shifted).leadingZeros).toBe(23);
});

test("an instruction simplifies with other operands, and by flags only if they count", () => {
  const { fn, named } = parse("%next = add nsw i32 %x, 1\n%grew = icmp sgt i32 %next, %x\n%gap = sub i32 %x, %y");
  const [x] = fn.arguments;
  expect(simplifyInstruction(named.grew, new ValueFacts(fn))).toBe(constants.true);
  expect(simplifyInstruction(named.grew, new ValueFacts(fn, { ignoresFlags: true }))).toBeUndefined();
  expect(simplifyInstruction(named.gap, new ValueFacts(fn), [x, x])).toBe(constants.int(types.i32, 0));
});

test("one condition implies another", () => {
  const { named } = parse("%small = icmp ult i32 %x, 5\n%seven = icmp eq i32 %x, 7\n%negative = icmp slt i32 %x, 0");
  expect(impliedCondition(named.small, true, named.seven)).toBe(false);
  expect(impliedCondition(named.negative, true, named.small)).toBe(false);
  expect(impliedCondition(named.small, false, named.seven)).toBeUndefined();
});

test("what may fault is not speculated, and what may overflow may be poison", () => {
  const { named } = parse(`%slot = alloca i32
    %inside = load i32, ptr %slot
    %past = load i64, ptr %slot, align 4
    %anywhere = load i32, ptr %p
    %third = sdiv i32 %x, 3
    %negated = sdiv i32 %x, -1
    %wrapping = add i32 %y, 1
    %checked = add nsw i32 %y, 1`);
  const safe = ["inside", "past", "anywhere", "third", "negated"].filter((name) => isSafeToSpeculate(named[name]));
  expect(safe).toEqual(["inside", "third"]);
  expect([named.wrapping, named.checked].map(isNeverPoison)).toEqual([true, false]);
});
