// The example plugins of the manual, loaded by the command as their first lines say.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { defineRules } from "@ordo/core";
import { proveRules } from "@ordo/testkit";
import { afterAll, expect, test } from "vitest";

const ORDO = fileURLToPath(new URL("../bin/ordo.js", import.meta.url));
const example = (name) => fileURLToPath(new URL(`../../../docs/examples/plugins/${name}.mjs`, import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), "ordo-examples-"));
afterAll(() => rmSync(scratch, { recursive: true }));

const PROGRAM = join(scratch, "program.ll");
writeFileSync(
  PROGRAM,
  `@seed = global i32 4000000000

  define i32 @average(i32 %a, i32 %b) noinline memory(none) nounwind willreturn {
    %x = zext i32 %a to i64
    %y = zext i32 %b to i64
    %sum = add i64 %x, %y
    %half = lshr i64 %sum, 1
    %result = trunc i64 %half to i32
    ret i32 %result
  }

  define i32 @main() {
  entry:
    br label %loop
  loop:
    %i = phi i32 [ 0, %entry ], [ %next, %loop ]
    %seed = load volatile i32, ptr @seed
    %mean = call i32 @average(i32 %seed, i32 4000000003)
    %next = add i32 %i, 1
    %again = icmp ult i32 %next, 2
    br i1 %again, label %loop, label %done
  done:
    %wrong = icmp ne i32 %mean, 4000000001
    %status = zext i1 %wrong to i32
    ret i32 %status
  }`,
);

function ordo(command, plugin, ...flags) {
  return ordoOn(PROGRAM, command, plugin, ...flags);
}

function ordoOn(program, command, plugin, ...flags) {
  const output = command === "llc" ? ["-o", "-"] : [];
  const args = [ORDO, command, `-load-pass-plugin=${example(plugin)}`, ...flags, ...output, program];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { encoding: "utf8" });
  expect(status, stderr).toBe(0);
  return { stdout, stderr };
}

test.each(["-O0", "-O2"])("trace-calls prints each call at %s", (level) => {
  expect(ordo("run", "trace-calls", level, "--set=trace-calls.prefix=> ").stdout).toBe(
    "> main\n> average\n> average\n",
  );
});

test("narrow-average applies, with or without dag-combine", () => {
  for (const flags of [[], ["--disable=dag-combine"]]) {
    const { stderr } = ordo("run", "narrow-average", "-mtriple=i386-linux-gnu", "-stats", ...flags);
    expect(stderr).toMatch(/1 +narrow-average\.unsigned/);
  }
});

test("the rules of narrow-average are proved", async () => {
  // Only the command can import the file, since nothing is installed beside it.
  const equations = [...readFileSync(example("narrow-average"), "utf8").matchAll(/(\w+): "(.* => .*)"/g)];
  const proofs = await proveRules(defineRules(Object.fromEntries(equations.map(([, name, text]) => [name, text]))));
  expect(proofs.map(({ verdict }) => verdict)).toEqual(["proved", "proved"]);
});

test("align-hot-blocks aligns the loop and nothing else", () => {
  const { stdout } = ordo(
    "llc",
    "align-hot-blocks",
    "--set=align-hot-blocks.bytes=128",
    "--set=align-hot-blocks.frequency=1.5",
  );
  expect(stdout.match(/\.(p2align\s+7|balign\s+128)\b/g)).toHaveLength(1);
  ordo("run", "align-hot-blocks");
});

test("repeated-calls remarks only on the call that another dominates", () => {
  const program = join(scratch, "calls.ll");
  const arms =
    "br i1 %c, label %a, label %b\na:\ncall void @f(i1 0)\ncall void @f(i1 0)\nret void\nb:\ncall void @f(i1 1)\nret void";
  writeFileSync(program, `define void @f(i1 %c) {\n${arms}\n}`);
  const { stderr } = ordoOn(program, "opt", "repeated-calls", "-passes=repeated-calls", "-pass-remarks=repeated");
  expect(stderr.match(/it is recursive|has always been called/g)).toEqual([
    "it is recursive",
    "has always been called",
  ]);
});

test("shift-and-add keeps the product", () => {
  const program = join(scratch, "product.ll");
  const text = `%x = load volatile i32, ptr @g\n%y = mul i32 %x, 1025\nstore volatile i32 %y, ptr @g
%w = load volatile i32, ptr @g\n%wrong = icmp ne i32 %w, 7175`;
  writeFileSync(program, `@g = global i32 7\ndefine i32 @main() {\n${text}\n%r = zext i1 %wrong to i32\nret i32 %r\n}`);
  expect(ordoOn(program, "run", "shift-and-add", "-stats").stderr).toMatch(
    /shift-and-add\.replaced\D+1\b|\b1\s+shift-and-add/,
  );
});

test("the passes that the guide spells out do what it says", () => {
  const guide = readFileSync(new URL("../../../docs/plugins.md", import.meta.url), "utf8");
  for (const [, code, name] of guide.matchAll(/```js\n(\/\/ (\S+\.mjs)\n.*?)```/gs))
    writeFileSync(join(scratch, name), code);
  const input = join(scratch, "guide.ll");
  writeFileSync(input, "define i32 @f(i32 %x) {\n%y = call i32 @f(i32 %x)\n%z = mul i32 %y, 3\nret i32 %z\n}");
  const report = (name, ...args) =>
    spawnSync(process.execPath, [ORDO, ...args, `-load-pass-plugin=${name}.mjs`, input, "-o", "-"], {
      cwd: scratch,
      encoding: "utf8",
    }).stderr;
  expect(report("count-calls", "opt", "-passes=count-calls", "-stats")).toMatch(/1\s+count-calls\.calls/);
  expect(report("sure-calls", "opt", "-passes=sure-calls", "-pass-remarks=sure")).toContain("no return comes before");
  expect(report("triple", "llc", "-stats")).toMatch(/1\s+triple\.replaced/);
});
