// Every file in `programs/` is built for both targets at -O0 and -O2, and must exit with 0. A comment line may say:
//   targets: x86_64     the only targets that it is for
//   cflags: -fwrapv     more flags for the C front end
//   libs: -lm           libraries to link
//   peer: gcc           gcc compiles the file too, with -DPEER, and links both halves
// C++ is linked by g++. Everything else is linked by Ordo.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { compile } from "@ordo/driver/node";
import { loadToolchain } from "@ordo/toolchain";
import { afterAll, describe, expect, test } from "vitest";

const TARGETS = {
  x86_64: { triple: "x86_64-unknown-linux-gnu", flags: ["-m64"] },
  i386: { triple: "i386-unknown-linux-gnu", flags: ["-m32", "-msse2", "-mfpmath=sse"] },
};

const folder = fileURLToPath(new URL("programs", import.meta.url));
const toolchain = await loadToolchain();
const scratch = mkdtempSync(join(tmpdir(), "ordo-programs-"));
afterAll(() => rmSync(scratch, { recursive: true }));

function run(program, ...args) {
  const { status, signal, error, stdout, stderr } = spawnSync(program, args, {
    encoding: "utf8",
    timeout: 30_000,
    maxBuffer: 2 ** 28,
  });
  expect(error ?? signal ?? status, `${program}: ${stderr || stdout}`).toBe(0);
  return stdout;
}

function once(make) {
  let result: unknown;
  return () => (result ??= make());
}

for (const name of readdirSync(folder).sort()) {
  const path = join(folder, name);
  const source = readFileSync(path, "utf8");
  const directive = (key) =>
    source
      .match(new RegExp(`^(?://|;) ${key}: (.*)$`, "m"))?.[1]
      .trim()
      .split(/\s+/);
  const libs = directive("libs") ?? [];
  const isCpp = extname(name) === ".cpp";

  describe.each(directive("targets") ?? Object.keys(TARGETS))(`${name} on %s`, (target) => {
    const { triple, flags } = TARGETS[target];
    const cflags = [...flags, ...(directive("cflags") ?? []), "-ffp-contract=off", "-w"];
    const frontEnd = ["-O2", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "-o", "-"];
    const ir = once(() =>
      extname(name) === ".ll" ? readFileSync(path) : run("clang-22", ...cflags, ...frontEnd, path),
    );
    const peers = once(() => {
      if (!directive("peer")) return [];
      const object = join(scratch, `${name}-${target}-peer.o`);
      run("gcc", ...cflags, "-O1", "-DPEER", "-c", path, "-o", object);
      return [object];
    });

    test.each([0, 2])("-O%i", async (level) => {
      const input = { name, text: ir() };
      const options = { ...toolchain, triple, level, verifyEach: true };
      const executable = join(scratch, `${name}-${target}-O${level}`);
      if (isCpp || directive("peer")) {
        await compile(input, { ...options, emit: "object", output: `${executable}.o` });
        run(isCpp ? "g++" : "gcc", ...flags, `${executable}.o`, ...peers(), ...libs, "-o", executable);
      } else {
        await compile(input, {
          ...options,
          libraries: libs.map((flag) => flag.slice("-l".length)),
          output: executable,
        });
      }
      run(executable);
    });
  });
}
