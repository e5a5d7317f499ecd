import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseModule } from "@ordo/llvm-ir";
import { fileTests, interpret, OutOfSteps, runDifference, UndefinedBehaviour } from "@ordo/testkit";
import { afterAll, expect, test, vi } from "vitest";

const run = (body) => interpret(parseModule(`define i8 @main() {\n${body}\n}`), { maxSteps: 1000 });

test.each([
  ["%x = add i8 127, 1", 128n],
  ["%x = add nsw i8 127, 1", "poison"],
  ["%x = select i1 true, i8 3, i8 poison", 3n],
  ["%x = bitcast <2 x i4> <i4 1, i4 2> to i8", 0x21n],
  ["%p = alloca i16\nstore i16 258, ptr %p\n%q = getelementptr i8, ptr %p, i32 1\n%x = load i8, ptr %q", 1n],
])("%s", (body, expected) => expect(run(`${body}\nret i8 %x`).result).toBe(expected));

test.each([
  "%x = sdiv i8 -128, -1\nret i8 %x",
  "%p = alloca i8\n%x = load i16, ptr %p, align 1\nret i8 0",
  "br i1 poison, label %a, label %a\na:\nret i8 0",
])("undefined: %s", (body) => expect(() => run(body)).toThrow(UndefinedBehaviour));

test("a run that does not end is stopped", () => expect(() => run("br label %a\na:\nbr label %a")).toThrow(OutOfSteps));

test("poison may become a value, but not the reverse", () => {
  expect(runDifference(run("ret i8 poison"), run("ret i8 1"))).toBeUndefined();
  expect(runDifference(run("ret i8 1"), run("ret i8 poison"))).toMatch(/returns poison, not 1/);
});

const folder = mkdtempSync(join(tmpdir(), "ordo-file-tests-"));
afterAll(() => rmSync(folder, { recursive: true }));

function check(directive) {
  writeFileSync(join(folder, "case.ll"), `${directive}\ndefine i8 @f(i8 %x) {\n%dead = mul i8 %x, 2\nret i8 %x\n}\n`);
  return fileTests(folder, { passes: "dce" })[0].run();
}

test.each([
  ["; check: mul", /lacks 'mul'/],
  ["; check-not @f: ret {{i\\d+}}", /1 times, not 0/],
  ["; run: @f(3) = 4", /gives 3/],
  ["; snapshot:", /ORDO_UPDATE/],
  ["; a comment", /checks nothing/],
])("a file test fails on %s", (directive, message) => expect(check(directive)).rejects.toThrow(message));

test("an expectation can be regenerated, and then holds", async () => {
  vi.stubEnv("ORDO_UPDATE", "1");
  await check("; snapshot:");
  vi.unstubAllEnvs();
  await check("; snapshot:");
  expect(readFileSync(join(folder, "case.expected.ll"), "utf8")).not.toContain("mul");
});
