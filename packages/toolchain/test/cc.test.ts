import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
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
  for (const name of ["ordo", "ordo-cc", "ordo-c++"]) {
    symlinkSync(fileURLToPath(new URL(`../bin/${name}.js`, import.meta.url)), join(cwd, "bin", name));
  }
  const env = { ...process.env, PATH: join(cwd, "bin") + delimiter + process.env.PATH, CCACHE_DIR: join(cwd, "cache") };
  return { cwd, env, shell: (line) => execFileSync("sh", ["-c", line], { cwd, env, encoding: "utf8", stdio: "pipe" }) };
}

test("ordo cc is CC and CXX for CMake, with a shared library and exceptions", () => {
  const { shell } = sample();
  shell('CC="ordo cc" CXX=ordo-c++ cmake -B build -DCMAKE_BUILD_TYPE=RelWithDebInfo && cmake --build build');
  expect(shell("build/main")).toBe("42");
});

test("ordo cc compiles and links several sources for i386 at once", () => {
  expect(sample().shell("ordo cc -m32 -O2 answer.c main.cpp && ./a.out")).toBe("42");
});

test("-march reaches the front end, and applies to IR as well", () => {
  const { cwd, shell } = sample();
  const body = "unsigned f(unsigned x) { return x & (x - 1); }";
  writeFileSync(join(cwd, "new.c"), `#ifdef __BMI__\n${body}\n#endif\n`);
  writeFileSync(join(cwd, "plain.c"), body);
  expect(shell("ordo cc -O2 -march=x86-64-v3 -S new.c -o -")).toContain("blsr");
  shell("ordo cc -O2 -S -emit-llvm plain.c");
  expect(shell("ordo cc -O2 -march=haswell -S plain.ll -o -")).toContain("blsr");
  expect(shell("ordo llc -mattr=+bmi plain.ll -o -")).toContain("blsr");
  expect(shell("ordo llc plain.ll -o -")).not.toContain("blsr");
});

test("ccache serves a second compilation, dependency file included", () => {
  const { cwd, shell } = sample();
  const compile = "ccache ordo cc -O2 -MD -c answer.c -o answer.o";
  shell(`${compile} && rm answer.o answer.d && ${compile}`);
  expect(shell("ccache --print-stats")).toMatch(/^preprocessed_cache_hit\s+1$/m);
  expect(readFileSync(join(cwd, "answer.d"), "utf8")).toMatch(/^answer\.o: answer\.c/);
});

test("ordo-cc links the C++ library for objects that need it", () => {
  const line = "ordo-c++ -c main.cpp && ordo-cc -c answer.c && ordo-cc main.o answer.o && ./a.out";
  expect(sample().shell(line)).toBe("42");
});

test("a distcc server on loopback makes the object that is made here", async () => {
  const { cwd, env, shell } = sample();
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  // Started by root, the server runs as another user.
  chmodSync(cwd, 0o755);
  const flags = `--daemon --no-detach --jobs 1 --listen 127.0.0.1 --port ${port} --allow 127.0.0.1 --enable-tcp-insecure`;
  const server = spawn("distccd", [...flags.split(" "), "--log-stderr", "--verbose"], { cwd, env, detached: true });
  onTestFinished(() => void process.kill(-server.pid));
  await new Promise((resolve) => server.stderr.on("data", (text) => `${text}`.includes("listening on") && resolve()));
  const remote = `DISTCC_DIR=${cwd} DISTCC_FALLBACK=0 DISTCC_HOSTS=127.0.0.1:${port} distcc`;
  shell(`ordo-cc -O2 -c answer.c -o local.o && ${remote} ordo-cc -O2 -c answer.c -o remote.o`);
  expect(shell("objdump -d remote.o").replace("remote.o", "local.o")).toBe(shell("objdump -d local.o"));
});
