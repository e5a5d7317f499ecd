// Every file in `programs/` is built for both targets at -O0 and -O2, and must exit with 0. A comment line may say:
//   targets: x86_64     the only targets that it is for
//   cflags: -fwrapv     more flags for the C front end
//   libs: -lm           libraries to link
//   peer: gcc           gcc compiles the file too, with -DPEER, and links both halves
// C++ is linked by g++. Everything else is linked by Ordo.
import { readdirSync, readFileSync } from "node:fs";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { compile } from "@ordo/driver/node";
import { describe, test } from "vitest";
import { run, scratch, TARGETS, toolchain } from "./native.ts";

const folder = fileURLToPath(new URL("programs", import.meta.url));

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

  describe.each(directive("targets") ?? TARGETS.map((target) => target.name))(`${name} on %s`, (target) => {
    const { triple, flags } = TARGETS.find((known) => known.name === target);
    const cflags = [...flags, ...(directive("cflags") ?? []), "-ffp-contract=off", "-w"];
    const frontEnd = ["-O2", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "-o", "-"];
    const ir = once(() =>
      extname(name) === ".ll" ? readFileSync(path) : run("clang-22", [...cflags, ...frontEnd, path]),
    );
    const peers = once(() => {
      if (!directive("peer")) return [];
      const object = scratch(`${name}-${target}-peer.o`);
      run("gcc", [...cflags, "-O1", "-DPEER", "-c", path, "-o", object]);
      return [object];
    });

    test.each([0, 2])("-O%i", async (level) => {
      const input = { name, text: ir() };
      const options = { ...toolchain, triple, level, verifyEach: true };
      const executable = scratch(`${name}-${target}-O${level}`);
      if (isCpp || directive("peer")) {
        await compile(input, { ...options, emit: "object", output: `${executable}.o` });
        run(isCpp ? "g++" : "gcc", [...flags, `${executable}.o`, ...peers(), ...libs, "-o", executable]);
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
