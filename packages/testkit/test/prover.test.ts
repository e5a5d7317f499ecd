import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { defineRules } from "@ordo/core";
import { proveRule, proveRules, sampleRules } from "@ordo/testkit";
import { expect, onTestFinished, test } from "vitest";

const prove = (text, options) => proveRule(defineRules({ rule: text }).rules[0], options);

test.each([
  "sub(add(x, y), y) => x",
  "not(icmp(P, x, y)) => icmp(inverse(P), x, y)",
  "add.nuw?(add.nuw?(x, C1), C2) => add.nuw?(x, C1 + C2)",
  "sext(trunc(x)) => x if signBits(x) > width(x) - 1",
  "and(x, C) => x if allZero(x, ~C)",
  "select(c, x, false) => and(c, x) if notPoison(x)",
  "freeze(x) => x if notPoison(x)",
  "bswap(bswap(x)) => x",
])("proves %s", async (text) => {
  expect(await prove(text)).toEqual({ name: "rule", verdict: "proved" });
});

test.each([
  ["a wrong value", "sdiv(x, 2) => ashr(x, 1)", /x = i2 \d, pattern = i2 \d, replacement = i2 \d/],
  ["poison that a select hid", "select(c, x, false) => and(c, x)", /x = i1 poison.*replacement = i1 poison/],
  [
    "a flag that does not carry over",
    "add.nsw?(add.nsw?(x, C1), C2) => add.nsw?(x, C1 + C2)",
    /replacement = i\d poison/,
  ],
  ["a flag on a reused instruction", "select(c, kept @ add(x, y), add(x, y)) => kept", /replacement = i\d poison/],
  ["a speculated division", "select(c, x, 0) => select(c, x, mul(udiv(1, x), 0))", /undefined behaviour/],
  ["one bad predicate", "icmp(P, not(x), not(y)) => icmp(P, x, y) if !isSigned(P)", /P = u[lg]/],
  ["a fact that is merely unknown", "eq(x, 0) => true if !nonZero(x)", /x = i1 1/],
  ["a width that is no power of two", "fshl(x, y, and(n, width(x) - 1)) => fshl(x, y, n)", /x = i3/],
  ["a dropped freeze", "freeze(x) => x", /x = i1 poison/],
])("finds %s", async (_, text, example) => {
  expect(await prove(text)).toMatchObject({ verdict: "refuted", counterexample: expect.stringMatching(example) });
});

test("multiplies out what bit-blasting cannot decide", async () => {
  expect((await prove("add(mul(x, y), mul(x, z)) => mul(x, add(y, z))", { steps: 100_000 })).verdict).toBe("proved");
});

test("does not take giving up for a proof", async () => {
  const proof = await prove("add(mul(udiv(x, y), y), urem(x, y)) => x", { steps: 100_000 });
  expect(proof).toMatchObject({ verdict: "bounded", upToWidth: 4 });
});

test("does not take a rule that never applies for proved", async () => {
  expect((await prove("add(x, C) => 0 if C < 0")).verdict).toBe("unproved");
});

test("caches a proof until the rule's text changes", async () => {
  const folder = mkdtempSync(join(tmpdir(), "proofs-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const cache = join(folder, "proofs.json");
  await proveRules(defineRules({ cancel: "sub(add(x, y), y) => x" }), { cache });
  expect(readFileSync(cache, "utf8")).toMatch(/"cancel": "proved \w+"/);
  // One step proves nothing, so this verdict can only come from the file.
  const again = await proveRules(defineRules({ cancel: "sub(add(x, y), y) => x" }), { cache, steps: 1 });
  expect(again).toEqual([{ name: "cancel", verdict: "proved" }]);
  await expect(proveRules(defineRules({ cancel: "sub(add(x, y), y) => y" }), { cache })).rejects.toThrow(
    /cancel is wrong.*\n.*x = /,
  );
  expect(readFileSync(cache, "utf8")).not.toContain("cancel");
});

test("examples in the interpreter catch a wrong rule too", () => {
  expect(
    sampleRules(defineRules({ mask: "and(x, C) => x if allZero(x, ~C)", never: "add(x, C) => 0 if C < 0" })),
  ).toEqual(["never"]);
  expect(() => sampleRules(defineRules({ halve: "sdiv(x, 2) => ashr(x, 1)" }))).toThrow(/after halve.*it returns/);
});
