import { existsSync, lstatSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Terminal } from "../src/terminal.ts";
import { PROGRAM, project, SCRIPT_TARGET } from "./project.ts";

const FILES = {
  "ordo.config.json": { load: ["target.mjs"] },
  "target.mjs": SCRIPT_TARGET,
  "a.ll": PROGRAM,
  "lib/b.ll": "define void @b() { ret void }",
};

test("opt reads standard input, and takes flags with one dash or two", () => {
  const { ordo, read } = project();
  const { stdout, status } = ordo("opt --passes dce -stats-json --info-output-file=stats.json", { input: PROGRAM });
  expect([status, stdout.includes("@main"), stdout.includes("unused")]).toEqual([0, true, false]);
  expect(JSON.parse(read("stats.json"))).toEqual({ "dce.removed": 1 });
});

test("-print-pipeline-passes prints and stops", () => {
  expect(project().ordo("opt -O2 -print-pipeline-passes absent.ll").stdout).toBe("always-inline,dce\n");
});

test("build and llc name their outputs as a C compiler and LLVM do", () => {
  const { ordo, read } = project(FILES);
  ordo("build -c -O1 a.ll lib/b.ll");
  ordo("llc lib/b.ll");
  expect(["a.o", "b.o", "lib/b.s"].map(read)).toEqual(["object -O1 main", "object -O1 b", "assembly -O2 b"]);
});

test("run links several inputs, and passes on arguments and the exit status", () => {
  const { status, stdout } = project(FILES).ordo("run a.ll lib/b.ll -lm -- --help -x");
  expect([status, stdout]).toEqual([2, "a.ll, lib/b.ll m --help\n"]);
});

test("an error is located, and leaves the earlier output alone", () => {
  const { ordo, read, folder } = project({ "bad.ll": "define i32 @f() {\n  ret i32 %x\n}\n", "out.ll": "earlier" });
  const { status, stderr } = ordo("opt bad.ll -o out.ll");
  expect(status).toBe(1);
  expect(stderr).toMatch(/^bad\.ll:2:11: error: .*\n {2}ret i32 %x\n {10}\^\n/);
  expect([read("out.ll"), readdirSync(folder).length]).toEqual(["earlier", 3]);
});

test("output goes through a link", () => {
  const { ordo, read, folder } = project({ "a.ll": PROGRAM });
  symlinkSync("real.ll", join(folder, "link.ll"));
  ordo("opt a.ll -o link.ll");
  expect(read("real.ll")).toContain("@main");
  expect(lstatSync(join(folder, "link.ll")).isSymbolicLink()).toBe(true);
});

test.each([
  ["biuld a.ll", "did you mean `ordo build`?"],
  ["opt -verify-all a.ll", "ordo opt has no flag -verify-all"],
  ["build -load-plugin=x a.ll", "did you mean -load-pass-plugin?"],
  ["build -O4 a.ll", '-O takes one of 0, 1, 2, 3, not "4"'],
  ["opt a.ll -o", "-o needs a value"],
  ["opt absent.ll", "cannot read absent.ll: no such file"],
  ["opt main.c", "`ordo cc main.c` compiles it"],
  ["opt a.ll -o absent/out.ll", "cannot write absent/out.ll"],
  ["build a.ll -o a.ll", "the output a.ll is also an input"],
  ["opt -passes=sroa a.ll", "npm install @ordo/sroa"],
  ["build a.ll -mtriple=vax-dec-ultrix", "no target for vax-dec-ultrix is installed"],
])("ordo %s is refused with its cause", (line, message) => {
  const { ordo, folder } = project({ "a.ll": PROGRAM });
  const { status, stderr } = ordo(line);
  expect(stderr).toContain(message);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect([status, existsSync(join(folder, "a.out"))]).toEqual([1, false]);
});

test("every command has help", () => {
  const { ordo } = project();
  expect(ordo("--help").stdout).toMatch(/ordo build.*ordo run.*ordo opt.*ordo llc.*ordo cc.*ordo plugins/s);
  expect(ordo("llc --help").stdout).toMatch(/-filetype=TYPE.*-opt-bisect-limit=N/s);
});

test("progress appears only on a terminal, once a build is long, and gives way to messages", () => {
  const progress = { activity: "optimizing", functionName: "f\x1b[2J", done: 1, total: 9 };
  const drawn = (isTTY, elapsed) => {
    let [text, now] = ["", 0];
    const write = (more) => {
      text += more;
    };
    const terminal = new Terminal(
      0,
      () => ({ isTTY, write }),
      () => now,
    );
    now = elapsed;
    terminal.showProgress(progress);
    terminal.log("message");
    return text;
  };
  expect(drawn(true, 5000)).toBe("\r\x1b[K[1/9] optimizing @f?[2J\r\x1b[Kmessage\n");
  expect([drawn(true, 10), drawn(false, 5000)]).toEqual(["message\n", "message\n"]);
});
