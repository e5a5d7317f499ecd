// The examples of docs/building-ir.md are one program, and its `text` blocks are what that prints.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { Builder, Module, types } from "@ordo/core";
import { runProgram } from "@ordo/driver";
import { compile } from "@ordo/driver/node";
import { expect, test } from "vitest";
import { run, scratch, TARGETS, toolchain } from "./native.ts";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

writeFileSync(scratch("package.json"), JSON.stringify({ dependencies: { "@ordo/toolchain": "*" } }));
mkdirSync(scratch("node_modules/@ordo"), { recursive: true });
for (const name of ["core", "driver", "llvm-ir", "toolchain", "transform"])
  symlinkSync(here(`../../${name}`), scratch(`node_modules/@ordo/${name}`));

/** What a script prints, in a project of its own. */
function runScript(source) {
  writeFileSync(scratch("script.mjs"), source);
  return execFileSync(process.execPath, ["script.mjs"], { cwd: scratch(""), encoding: "utf8" });
}

test("the examples print what the page says", () => {
  const page = readFileSync(here("../../../docs/building-ir.md"), "utf8");
  const blocks = (language) =>
    [...page.matchAll(RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "gms"))].map((match) => match[1]).join("");
  expect(runScript(blocks("js"))).toBe(blocks("text"));
});

test("the example's collector moves what is reachable, and nothing else", () => {
  runScript(readFileSync(here("../../../docs/examples/collector/collector.mjs")));
  expect(run(scratch("trees"))).toMatch(/^51100 pairs came and went, and 1023 stayed, through [23]\d collections/);
});

function answer() {
  const module = new Module();
  new Builder(module.addFunction("f", types.function(types.i32, [])).addBlock()).ret(42);
  return module;
}

test("a size that a module gave before it had a target must hold on that target", async () => {
  const compileAfterAsking = (type, { triple }) => {
    const module = answer();
    module.dataLayout.sizeOf(type);
    return compile(module, { ...toolchain, triple, emit: "object" });
  };
  const pair = types.struct([types.i32, types.i64]);
  await expect(compileAfterAsking(pair, TARGETS[0])).resolves.toBeDefined();
  await expect(compileAfterAsking(types.struct([types.i8, types.i32]), TARGETS[1])).resolves.toBeDefined();
  await expect(compileAfterAsking(pair, TARGETS[1])).rejects.toThrow("the size of { i32, i64 } before it had a target");
});

test("an option that does not exist is refused", async () => {
  await expect(compile(answer(), { ...toolchain, emit: "ir", levl: 0 })).rejects.toMatchObject({
    message: "there is no option named levl",
    notes: ["did you mean level?"],
  });
});

test("the modules of a program are optimized together, unless their assembly has names", async () => {
  const main = "declare i32 @f()\ndefine i32 @main() {\n%r = call i32 @f()\n%s = sub i32 %r, 42\nret i32 %s\n}";
  const inlinings = async (runtime) => {
    const statistics = new Map();
    await compile([main, runtime], { ...toolchain, triple: TARGETS[0].triple, statistics, output: scratch("whole") });
    execFileSync(scratch("whole"));
    return [...statistics.keys()].filter((name) => name.endsWith(".inlined")).length;
  };
  expect(await inlinings(answer())).toBe(1);
  expect(await inlinings(`module asm "here:"\ndefine i32 @f() {\nret i32 42\n}`)).toBe(0);
});

test("a coroutine hands over on a target without tail calls, whatever the host's processor", async () => {
  const text = `@frame = global [8 x i64] zeroinitializer
define ptr @next(ptr %awaiter, ptr %handle) {
  %idle = call ptr @llvm.coro.noop()
  ret ptr %idle
}
define void @start() presplitcoroutine {
  %id = call token @llvm.coro.id(i32 4, ptr null, ptr null, ptr null)
  %handle = call ptr @llvm.coro.begin(token %id, ptr @frame)
  %first = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %first, label %end [ i8 0, label %resumed ]
resumed:
  %save = call token @llvm.coro.save(ptr null)
  call void @llvm.coro.await.suspend.handle(ptr null, ptr %handle, ptr @next)
  %last = call i8 @llvm.coro.suspend(token %save, i1 true)
  br label %end
end:
  call void @llvm.coro.end(ptr %handle, i1 false, token none)
  ret void
}
define i32 @main() {
  call void @start()
  call void @llvm.coro.resume(ptr @frame)
  %done = call i1 @llvm.coro.done(ptr @frame)
  %status = select i1 %done, i32 7, i32 1
  ret i32 %status
}`;
  const program = await compile(text, { ...toolchain, triple: "wasm32", cpu: "native", level: 0 });
  expect(await runProgram(program, { write() {} })).toBe(7);
});
