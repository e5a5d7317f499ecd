// Code that the back end moves must not show a line at which its variables had other values. Each program is stepped
// through, instruction by instruction.
import { writeFileSync } from "node:fs";
import { compile } from "@ordo/driver/node";
import { parseModule } from "@ordo/llvm-ir";
import { expect, test } from "vitest";
import { link, run, scratch, TARGETS, toolchain } from "../native.ts";

const [target] = TARGETS;

/** `LINE VALUE` for each instruction that `f` runs. `edit` may change its IR before the back end sees it. */
async function stepsOf(source, call, expression, edit = () => {}) {
  writeFileSync(scratch("moved.c"), source);
  writeFileSync(scratch("driver.c"), `void f(); void keep(int *p) {} int main(void) { for (;;) ${call}; }`);
  const front = ["-g", "-O1", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "-o", "-", scratch("moved.c")];
  const module = parseModule(run("clang-22", front));
  edit(module.getFunction("f"));
  const output = scratch("moved.o");
  await compile(module, { ...toolchain, triple: target.triple, passes: "sroa", emit: "object", output });
  const step = ["frame", "echo <", `output ${expression}`, "echo >\\n", "nexti"];
  const commands = ["break *f", "run", ...Array.from({ length: 24 }, () => step).flat()];
  const program = link(target, "-std=c11", output, scratch("driver.c"));
  const log = run("gdb", ["-batch", "-nx", ...commands.flatMap((command) => ["-ex", command]), "-ex", "kill", program]);
  return [...log.matchAll(/^#0 .*\bf \(.*moved\.c:(\d+)\n.*\n<(.*)>$/gm)].map(([, line, value]) => `${line} ${value}`);
}

test("an invariant that has left its loop does not show the loop's line", async () => {
  const source = `volatile long sink; void keep(int *);
    void f(int count) {
      int seen = 0; keep(&seen);
      do { seen = 1;
        sink ^= 0x123456789abcdef;
      } while (--count);
      keep(&seen);
    }`;
  const steps = await stepsOf(source, "f(9)", "seen");
  expect(steps).toContain("5 1");
  expect(steps).not.toContain("5 0");
});

test("a move that is done before its branch does not show the line of its arm", async () => {
  const source = `int sink; void keep(int *);
    int f(int which) {
      int result;
      if (which)
        result = (signed char)which;
      else
        result = sink;
      keep(0);
      sink = result;
      return result;
    }`;
  const steps = await stepsOf(source, "f(0)", "which");
  expect(steps).toContain("7 0");
  expect(steps).not.toContain("5 0");
});

test("a variable whose store is late is hidden from the start of its block", async () => {
  const source = `void keep(int *);
    void f(int x, int y) {
      int row[8] = { 0 };
      keep(row);
      if (x) {
        row[2] = row[4] = row[6] = 5;
        row[0] = y * y;
      }
      keep(row);
    }`;
  const steps = await stepsOf(source, "f(5, 6)", "row[2]", (fn) => {
    [...fn.instructions].find(({ kind }) => kind === "mul").location = undefined;
  });
  expect(steps).toContain("9 5");
  expect(steps).not.toContain("7 0");
});
