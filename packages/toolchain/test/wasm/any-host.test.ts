// What the README and the tutorial say to type, on a host that has no native target. Linux plays macOS for it.
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, expect, test } from "vitest";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "ordo any host "));
afterAll(() => rmSync(folder, { recursive: true }));

const FILES = {
  "package.json": JSON.stringify({ type: "module", dependencies: { "@ordo/toolchain": "*" } }),
  "host.cjs": `if (process.platform === "linux")
    Object.defineProperties(process, { platform: { value: "darwin" }, arch: { value: "arm64" } });`,
  "echo.ll": `declare i32 @puts(ptr)
    define i32 @main(i32 %count, ptr %words) {
      %place = getelementptr ptr, ptr %words, i32 1
      %word = load ptr, ptr %place
      call i32 @puts(ptr %word)
      ret i32 %count
    }`,
  "library.ll": "define i32 @one() {\n ret i32 1\n}",
};
for (const [name, text] of Object.entries(FILES)) writeFileSync(join(folder, name), text);

function run(program, args, options) {
  const { status, stdout, stderr } = spawnSync(program, args, { cwd: folder, encoding: "utf8", ...options });
  expect(stderr).toBe("");
  return [status, stdout];
}
const node = (...args) => run(process.execPath, ["--require", "./host.cjs", ...args]);
const ordo = (...args) => node(here("../../bin/ordo.js"), ...args);
const shell = (name, args = "") =>
  run(`.${sep}${name} ${args}`, [], {
    shell: true,
    env: { ...process.env, PATH: dirname(process.execPath) + delimiter + process.env.PATH },
  });

test("ordo run passes on the arguments, the output and the status", () => {
  expect(ordo("run", "echo.ll", "--", "one", "two")).toEqual([3, "one\n"]);
});

test("what ordo build writes can be started", () => {
  expect(ordo("build", "echo.ll")).toEqual([0, ""]);
  expect(shell(process.platform === "win32" ? "a.out.cmd" : "a.out", '"--help me" two')).toEqual([3, "--help me\n"]);
});

test.each([
  ["its name says so", "echo.ll", "echo.wasm"],
  ["the target is named", "echo.ll", "named", "-mtriple=wasm32"],
  ["it has no main", "library.ll", "library"],
])("the output is a plain module if %s", (_, input, output, ...flags) => {
  expect(ordo("build", input, "-o", output, ...flags)).toEqual([0, ""]);
  expect(WebAssembly.validate(readFileSync(join(folder, output)))).toBe(true);
});

test("the tutorial's language compiles a program", () => {
  mkdirSync(join(folder, "node_modules/@ordo"), { recursive: true });
  for (const name of ["core", "driver", "toolchain"])
    symlinkSync(here(`../../../${name}`), join(folder, "node_modules/@ordo", name), "junction");
  cpSync(here("../../../../docs/examples/pebble"), folder, { recursive: true });
  expect(node("pebble.mjs", "collatz.pebble", "collatz")).toEqual([0, ""]);
  expect(shell("collatz")).toEqual([0, "6171\n832040\n"]);
});
