import { Builder, constants, defineRules, Flag, Module, rewriteFunction, types } from "@ordo/core";
import { describe, expect, test } from "vitest";

const FLAG_NAMES = [
  [Flag.NoUnsignedWrap, ".nuw"],
  [Flag.NoSignedWrap, ".nsw"],
];

function show(value) {
  if (value.kind === "int") return `${value.signed}`;
  if (value.kind === "aggregate") return `<${value.elements.map(show)}>`;
  if (value.kind === "argument") return "xyz"[value.index];
  const flags = FLAG_NAMES.map(([flag, name]) => (value.hasFlags(flag) ? name : "")).join("");
  if (value.kind === "call") return `${value.intrinsic}(${value.operands.slice(0, -1).map(show).join(", ")})`;
  return `${value.kind === "icmp" ? value.predicate : value.kind}${flags}(${value.operands.map(show).join(", ")})`;
}

/** Rewrites the expression that `make` builds from three arguments, and shows what is left of it. */
function rewritten(rules, make, { type = types.i32, facts = undefined, summaries = [] } = {}) {
  const module = new Module();
  const fn = module.addFunction("f", types.function(types.void, [type, type, type]));
  const sink = module.addFunction("sink", types.function(types.void, [], true));
  const builder = new Builder(fn.addBlock());
  const call = builder.call(sink, [make(builder, ...fn.arguments)].flat());
  builder.ret();
  summaries.push(rewriteFunction(fn, { rules: defineRules({ ...[rules].flat() }), facts }));
  return show(call.operand(0));
}

describe("matching", () => {
  test("tries every arrangement of commutative operands", () => {
    const rule = "xor(and(a, b), or(a, b)) => xor(a, b)";
    expect(rewritten(rule, (b, x, y) => b.binary("xor", b.binary("or", y, x), b.binary("and", x, y)))).toBe(
      "xor(x, y)",
    );
    expect(rewritten(rule, (b, x, y, z) => b.binary("xor", b.binary("or", z, x), b.binary("and", x, y)))).toMatch(
      /^xor\(or/,
    );
  });

  test("swaps the predicate with the operands", () => {
    const rule = "ult(add(a, b), a) => ugt(b, not(a))";
    expect(rewritten(rule, (b, x, y) => b.icmp("ugt", y, b.add(x, y)))).toBe("ugt(x, xor(y, -1))");
    expect(rewritten(rule, (b, x, y) => b.icmp("ult", y, b.add(x, y)))).toBe("ult(y, add(x, y))");
  });

  test("binds predicates, on pointers too", () => {
    const rule = "not(icmp(P, a, b)) => icmp(inverse(P), a, b) if !isSigned(P)";
    expect(rewritten(rule, (b, x, y) => b.not(b.icmp("ult", x, y)), { type: types.ptr })).toBe("uge(x, y)");
    expect(rewritten(rule, (b, x, y) => b.not(b.icmp("slt", x, y)))).toBe("xor(slt(x, y), -1)");
  });

  test("never trades one pointer for an equal one", () => {
    const make = (b, x, y) => b.select(b.icmp("eq", x, y), x, y);
    expect(rewritten("select(eq(a, b), a, b) => b", make)).toBe("y");
    expect(rewritten("select(eq(a, b), a, b) => b", make, { type: types.ptr })).toMatch(/^select/);
  });

  test("computes constants, in patterns too, and in every lane", () => {
    const rule = "and(shl(a, C), -1 << C) => shl(a, C + width(a) / 32)";
    const make = (mask) => (b, x) => b.binary("and", b.binary("shl", x, 4), mask);
    expect(rewritten(rule, make(-16))).toBe("shl(x, 5)");
    expect(rewritten(rule, make(-32))).toBe("and(shl(x, 4), -32)");
    expect(rewritten(rule, make(-16), { type: types.vector(types.i32, 2) })).toBe("shl(x, <5,5>)");
  });

  test("demands flags, and keeps optional ones only if all have them", () => {
    const rule = "add.nuw?.nsw(add.nuw?(a, C1), C2) => add.nuw?(a, C1 + C2)";
    const make = (inner, outer) => (b, x) => b.add(b.add(x, 1, inner), 2, outer);
    expect(rewritten(rule, make(1, 3))).toBe("add.nuw(x, 3)");
    expect(rewritten(rule, make(0, 3))).toBe("add(x, 3)");
    expect(rewritten(rule, make(1, 1))).toBe("add.nuw(add.nuw(x, 1), 2)");
  });

  test("applies only where the replacement is well typed", () => {
    const rules = ["trunc(zext(a)) => a", "trunc(zext(a)) => zext(a)", "trunc(zext(a)) => trunc(a)"];
    const make = (bits) => (b, x) => b.cast("trunc", b.cast("zext", x, types.i64), types.int(bits));
    expect([32, 48, 8].map((bits) => rewritten(rules, make(bits)))).toEqual(["x", "zext(x)", "trunc(x)"]);
  });

  test("refuses a number that does not fit the type", () => {
    expect(rewritten("add(a, a) => mul(a, 2)", (b, x) => b.add(x, x), { type: types.i1 })).toBe("add(x, x)");
  });

  test("asks the caller for facts", () => {
    const rule = "and(a, C) => a if allZero(a, ~C)";
    const make = (b, x) => b.binary("and", x, 255);
    expect(rewritten(rule, make)).toBe("and(x, 255)");
    expect(rewritten(rule, make, { facts: { zeros: () => 0xffffff00n } })).toBe("x");
  });

  test("takes an operation on constants for a constant, however the text begins", () => {
    const make = (b, x) => b.binary("and", b.binary("shl", x, 4), 28);
    expect(rewritten("and(shl(x, C), sub(width(x), C)) => x", make)).toBe("x");
    expect(rewritten("and(shl(x, C), add(C, sub(width(x), 8))) => x", make)).toBe("x");
    expect(rewritten("and(shl(x, C), add(C, 1)) => x", make)).toBe("and(shl(x, 4), 28)");
  });

  test("asks a condition anew for each match of one constant", () => {
    const make = (b, x) => b.sub(b.add(b.mul(x, 3), 5), b.add(b.mul(x, 7), 5));
    expect(rewritten("add(mul(x, C1), C2) => x if C2 < C1", make)).toBe("sub(add(mul(x, 3), 5), x)");
    const narrowThenWide = (b, x) => b.add(b.cast("zext", b.add(b.cast("trunc", x, types.i8), 5), x.type), 5);
    expect(rewritten("add(x, C) => x if C < width(x) - 8", narrowThenWide)).toBe("zext(add(trunc(x), 5))");
  });

  test("tells values from constants", () => {
    const rule = "add(x, y) => xor(x, y) if !constant(x) && !constant(y)";
    expect(rewritten(rule, (b, x, y) => b.add(b.add(x, y), 7))).toBe("add(xor(x, y), 7)");
  });

  test("counts uses", () => {
    const rule = "neg(oneUse(sub(a, b))) => sub(b, a)";
    expect(rewritten(rule, (b, x, y) => b.sub(0, b.sub(x, y)))).toBe("sub(y, x)");
    const shared = (b, x, y) => ((difference) => [b.sub(0, difference), difference])(b.sub(x, y));
    expect(rewritten(rule, shared)).toBe("sub(0, sub(x, y))");
  });

  test("sees intrinsics as operations", () => {
    const rules = ["select(slt(a, 0), neg(a), a) => abs(a)", "abs(inner @ abs(a)) => inner"];
    const make = (b, x) => b.intrinsic("abs", [b.select(b.icmp("slt", x, 0), b.sub(0, x), x), constants.true]);
    expect(rewritten(rules, make)).toBe("abs(x, 0)");
  });
});

describe("the worklist", () => {
  test("visits a long chain once, operands first", () => {
    const summaries = [];
    const chain = (b, x) => Array.from({ length: 50_000 }).reduce((sum) => b.add(sum, 1), x);
    expect(rewritten("add(add(a, C1), C2) => add(a, C1 + C2)", chain, { summaries })).toBe("add(x, 50000)");
    expect(summaries[0].visits).toBeLessThan(2 * summaries[0].size);
  });

  test("stops rules that undo each other, and says so", () => {
    const summaries = [];
    rewritten(["add(a, a) => shl(a, 1)", "shl(a, 1) => add(a, a)"], (b, x) => b.add(x, x), { summaries });
    expect(summaries[0].converged).toBe(false);
  });
});

test.each([
  ["add(x, y => x", "expected `)`, found `=>`", 10],
  ["add(x, y) => z", "the pattern does not bind z", 14],
  ["plus(x, y) => x", "no operation or fact named plus", 1],
  ["add(x, y) => x + y", "operators are for constants", 16],
  ["and.nsw(x, y) => x", "and cannot have that flag", 1],
  ["add(x, y) => zext(trunc(x))", "nothing decides the type", 19],
  ["eq(x, y):i8 => true", "this is an i8, where an i1 is needed", 1],
  ["add(x, y) => x if y", "a condition is made of constants and facts", 19],
])("locates the mistake in %s", (text, message, column) => {
  const error = { message: expect.stringContaining(message), location: expect.objectContaining({ column }) };
  expect(() => defineRules({ wrong: text }).rules[0].equation).toThrow(expect.objectContaining(error));
});
