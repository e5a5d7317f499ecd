import { join } from "node:path";
import { expect, test } from "vitest";
import { readInvocation } from "../src/cc/invocation.ts";
import { expandResponseFiles, quoteResponseFile } from "../src/cc/response-files.ts";
import { project, SCRIPT_TARGET } from "./project.ts";

const FILES = {
  "ordo.config.json": { load: ["target.mjs"] },
  "target.mjs": SCRIPT_TARGET,
  "include/name.h": "#define NAME named\n",
  "src/a.c": '#include "name.h"\nint NAME(void) { return VALUE; }\n',
};

test("a command line is split between Ordo and clang", () => {
  const line = "-O3 -Os -c -I dir -x c++ a.txt -x none b.o -flto -stats -mllvm -verify-each -MF deps.c -oout.o";
  expect(readInvocation(line.split(" "))).toMatchObject({
    stage: "object",
    level: 2,
    output: "out.o",
    ordoFlags: ["-stats", "-verify-each"],
    words: [
      "-O3",
      "-Os",
      "-I",
      "dir",
      { path: "a.txt", language: "c++" },
      { path: "b.o", language: undefined },
      "-MF",
      "deps.c",
    ],
  });
  expect(() => readInvocation(["-fsanitize=address", "a.c"])).toThrow("-fsanitize=address is not supported");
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
