import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { treatmentOf } from "../src/cc/option-table.ts";
import { expandResponseFiles, quoteResponseFile } from "../src/cc/response-files.ts";
import { COMMAND, project, SCRIPT_TARGET } from "./project.ts";

const FILES = {
  "ordo.config.json": { load: ["target.mjs"] },
  "target.mjs": SCRIPT_TARGET,
  "plain.c": "int plain(void) { return 0; }\n",
  "include/name.h": "#define NAME named\n",
  "src/a.c": '#include "name.h"\nint NAME(void) { return VALUE; }\n',
};

test("every spelling of an option means what it does to clang", () => {
  const { ordo, read } = project({ ...FILES, "a.txt": "int f() { return X; }" });
  const line = "cc -O3 --optimize=s --compile -fdebug-compilation-dir . -DX=1 -flto -x c++ a.txt --output out.o";
  expect(ordo(`${line} -stats -mllvm -verify-each`)).toMatchObject({ status: 0, stderr: "Statistics\n" });
  expect(read("out.o")).toBe("object -O2 _Z1fv");
  expect(ordo("c++ -x c plain.c -S -o -").stdout).toBe("assembly -O0 plain");
});

test.each([
  ["-fsanitize=null,address", "-fsanitize=address is not supported"],
  ["-fsanitize-coverage=trace-pc", "-fsanitize-coverage"],
  ["-femulated-tls", "-femulated-tls is not supported"],
  ["-fno-zero-initialized-in-bss", "-fno-zero-initialized-in-bss is not supported"],
  ["-masm=intel -S", "-x86-asm-syntax=intel is not supported"],
  ["-Xclang -fof-a-later-clang", "does not know whether"],
  ["-mllvm -inline-threshold=9", "no flag -inline-threshold"],
  ["-emit-llvm", "no bitcode"],
  ["-o plain.c", "is also an input"],
  ["absent.c", "no such file"],
])("%s is refused by name", (flags, message) => {
  const { status, stderr } = project(FILES).ordo(`cc -c plain.c ${flags}`);
  expect([status, stderr]).toEqual([1, expect.stringContaining(message)]);
});

test("every option of clang's compiler proper has a row", () => {
  const names = execFileSync("clang-22", ["-cc1", "--help"], { encoding: "utf8" }).match(/(?<=^ {2})-[^\s=<]+/gm);
  expect(names.length).toBeGreaterThan(900);
  expect(names.filter((name) => name !== "-mllvm" && treatmentOf(name) === undefined)).toEqual([]);
});

test("the driver's own products survive: warnings, kept files and a compilation database", () => {
  const { ordo, read } = project(FILES);
  expect(ordo("cc -S plain.c -save-temps -MJ plain.json -O4")).toMatchObject({
    status: 0,
    stderr: expect.stringContaining("-O4 is equivalent to -O3"),
  });
  expect([read("plain.s"), read("plain.i"), read("plain.json")]).toEqual([
    "assembly -O3 plain",
    expect.stringContaining("int plain"),
    expect.stringContaining('"file": "plain.c"'),
  ]);
});

test("temporary files are removed, and a missing folder for them is explained", () => {
  const { ordo, folder } = project(FILES);
  const env = { ...process.env, TMPDIR: join(folder, "temporary") };
  expect(ordo("cc -c plain.c", { env }).stderr).toMatch(/^error: cannot make a temporary folder.*no such folder/);
  mkdirSync(env.TMPDIR);
  writeFileSync(join(folder, "interrupts"), "#!/bin/sh\nkill -TERM $PPID\nexec sleep 60\n", { mode: 0o755 });
  const { signal, stderr } = ordo(`cc plain.c --ld-path=${folder}/interrupts`, { env });
  expect([signal, stderr, readdirSync(env.TMPDIR)]).toEqual(["SIGTERM", "ordo: interrupted by SIGTERM\n", []]);
});

test("ccache reuses an object until the configuration or a plugin's import changes", () => {
  const target = `import { word } from "./word.mjs"; ${SCRIPT_TARGET.replace("Buffer.from(", "Buffer.from(word + ")}`;
  const { folder, read } = project({ ...FILES, "target.mjs": target, "word.mjs": "export const word = 'one ';" });
  const env = {
    ...process.env,
    CCACHE_DIR: join(folder, "cache"),
    CCACHE_SLOPPINESS: "include_file_mtime,include_file_ctime",
  };
  const ccache = (...args) => execFileSync("ccache", args, { cwd: join(folder, "src"), env, encoding: "utf8" });
  const compile = () => {
    ccache(COMMAND.replace(/\.js$/, "-cc.js"), "-O1", "-c", "../plain.c", "-o", "plain.o");
    return read("src/plain.o");
  };
  expect([compile(), compile()]).toEqual(["one object -O1 plain", "one object -O1 plain"]);
  expect(ccache("--print-stats")).toMatch(/^preprocessed_cache_hit\s+1$/m);
  writeFileSync(join(folder, "word.mjs"), "export const word = 'two ';");
  expect(compile()).toBe("two object -O1 plain");
  writeFileSync(join(folder, "src/other.mjs"), SCRIPT_TARGET);
  writeFileSync(join(folder, "src/ordo.config.json"), '{ "load": ["other.mjs"] }');
  expect(compile()).toBe("object -O1 plain");
});

test.each([
  ["a preprocessed source", ["plain.i"], {}],
  ["depend_mode", ["-MD", "plain.c"], { CCACHE_DEPEND: "1" }],
])("ccache stores nothing for %s, which it does not preprocess", (_, args, settings) => {
  const target = (word) => SCRIPT_TARGET.replace("Buffer.from(", `Buffer.from("${word} " + `);
  const { folder, read } = project({ ...FILES, "plain.i": FILES["plain.c"], "plain.o": "earlier" });
  const env = { ...process.env, ...settings, CCACHE_DIR: join(folder, "cache") };
  for (const word of ["one", "two"]) {
    writeFileSync(join(folder, "target.mjs"), target(word));
    execFileSync("ccache", [COMMAND.replace(/\.js$/, "-cc.js"), "-c", ...args, "-o", "plain.o"], { cwd: folder, env });
    expect(read("plain.o")).toBe(`${word} object -O0 plain`);
  }
});

test("response files nest and quote, and may not include themselves", () => {
  const words = ['-DTEXT="a b"', "back\\slash", "it's", ""];
  const { folder } = project({ inner: quoteResponseFile(words), plain: "-c 'two words' a\\ b" });
  const [inner, plain] = ["inner", "plain"].map((name) => `@${join(folder, name)}`);
  const outer = `@${join(project({ outer: `${plain}\n${inner}` }).folder, "outer")}`;
  expect(expandResponseFiles([outer, "@absent"])).toEqual(["-c", "two words", "a b", ...words, "@absent"]);
  expect(project({ loop: "@loop" }).ordo("cc @loop").stderr).toContain("includes itself");
});

test("clang's front end feeds the target, and writes dependencies for the real output", () => {
  const { ordo, read } = project(FILES);
  expect(ordo("cc -O1 -Iinclude -DVALUE=1 -MMD -c src/a.c -o src/a.o").stderr).toBe("");
  expect(read("src/a.o")).toBe("object -O1 named");
  expect(read("src/a.d")).toBe("src/a.o: src/a.c include/name.h\n");
});

test("preprocessing and its errors are clang's own", () => {
  const { ordo } = project(FILES);
  expect(ordo("cc -E -P -Iinclude -DVALUE=7 src/a.c").stdout).toContain("int named(void) { return 7; }");
  const { status, stderr } = ordo("cc -c src/a.c");
  expect([status, stderr]).toEqual([1, expect.stringMatching(/^src\/a\.c:1:10: fatal error: 'name\.h'/)]);
});

test("without clang it says what to install", () => {
  const { ordo, folder } = project(FILES);
  const { status, stderr } = ordo("cc -c src/a.c", { env: { PATH: folder } });
  expect([status, stderr]).toEqual([1, expect.stringMatching(/cannot find clang.*apt-get install clang.*ORDO_CLANG/s)]);
});
