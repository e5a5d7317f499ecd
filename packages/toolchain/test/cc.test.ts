import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";

const FILES = {
  "answer.c": "int answer(void) { return 42; }\n",
  "main.cpp": `extern "C" int answer(), printf(const char *, ...);
    int main() { try { throw answer(); } catch (int caught) { printf("%d", caught); } }\n`,
  "CMakeLists.txt": `cmake_minimum_required(VERSION 3.20)
    project(sample C CXX)
    add_library(answer SHARED answer.c)
    add_executable(main main.cpp)
    target_link_libraries(main answer)\n`,
};

/** A folder with the sample project, and a shell there that has `ordo` on its PATH. */
function sample() {
  const cwd = mkdtempSync(join(tmpdir(), "ordo-cc-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  for (const [name, text] of Object.entries(FILES)) writeFileSync(join(cwd, name), text);
  mkdirSync(join(cwd, "bin"));
  symlinkSync(fileURLToPath(new URL("../bin/ordo.js", import.meta.url)), join(cwd, "bin/ordo"));
  const env = { ...process.env, PATH: join(cwd, "bin") + delimiter + process.env.PATH, CCACHE_DIR: join(cwd, "cache") };
  return { cwd, shell: (line) => execFileSync("sh", ["-c", line], { cwd, env, encoding: "utf8", stdio: "pipe" }) };
}

test("ordo cc is CC and CXX for CMake, with a shared library and exceptions", () => {
  const { shell } = sample();
  shell('CC="ordo cc" CXX="ordo cc" cmake -B build -DCMAKE_BUILD_TYPE=RelWithDebInfo && cmake --build build');
  expect(shell("build/main")).toBe("42");
});

test("ordo cc compiles and links several sources for i386 at once", () => {
  expect(sample().shell("ordo cc -m32 -O2 answer.c main.cpp && ./a.out")).toBe("42");
});

test("ccache serves a second compilation, dependency file included", () => {
  const { cwd, shell } = sample();
  const compile = "ccache ordo cc -O2 -MD -c answer.c -o answer.o";
  shell(`${compile} && rm answer.o answer.d && ${compile}`);
  expect(shell("ccache --print-stats")).toMatch(/^direct_cache_hit\s+1$/m);
  expect(readFileSync(join(cwd, "answer.d"), "utf8")).toMatch(/^answer\.o: answer\.c/);
});
