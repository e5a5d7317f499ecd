// Counts the instructions that address-heavy loops execute under each merge policy, beside clang and gcc, and prints
// a Markdown table for each target. Nobody vectorizes or unrolls. It needs clang-22, gcc-multilib and valgrind.
//
//   node plugins/instcombine-gep/bench/policies.mjs [ORDO_FLAGS...]
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const ORDO = fileURLToPath(new URL("../../../packages/toolchain/bin/ordo.js", import.meta.url));
const PROGRAMS = fileURLToPath(new URL("programs", import.meta.url));
const POLICIES = ["always", "constant", "constant-or-single-use", "folds", "loop-aware"];
const TARGETS = { "x86-64": ["-m64"], i386: ["-m32", "-msse2", "-mfpmath=sse"] };
const PEERS = {
  clang: ["clang-22", "-fno-vectorize", "-fno-slp-vectorize", "-fno-unroll-loops"],
  gcc: ["gcc", "-fno-tree-vectorize"],
};
const SCALAR = ["loop-vectorize", "slp-vectorizer", "loop-unroll"].map((pass) => `--disable=${pass}`);

const folder = mkdtempSync(join(tmpdir(), "ordo-gep-"));
const [ir, object, executable, profile] = ["ir.ll", "object.o", "program", "profile"].map((name) => join(folder, name));
const run = (command, ...args) => execFileSync(command, args, { encoding: "utf8" });

function measure() {
  const counter = ["-q", "--tool=callgrind", "--toggle-collect=kernel", `--callgrind-out-file=${profile}`];
  const output = run("valgrind", ...counter, executable);
  return { output, count: Number(/^totals: (\d+)/m.exec(readFileSync(profile, "utf8"))[1]) };
}

function countsOf(source, flags) {
  const peers = Object.values(PEERS).map((compiler) => {
    run(...compiler, "-O2", ...flags, source, "-o", executable);
    return measure();
  });
  run("clang-22", "-O2", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", ...flags, source, "-o", ir);
  const ours = POLICIES.map((policy) => {
    const options = [...SCALAR, `--set=instcombine-gep.merge=${policy}`, ...process.argv.slice(2)];
    run(process.execPath, ORDO, "build", "-O2", "-c", ...options, ir, "-o", object);
    run("gcc", ...flags, object, "-o", executable);
    const result = measure();
    if (result.output !== peers[0].output) throw new Error(`${source} prints something else under merge=${policy}`);
    return result;
  });
  return [...ours, ...peers].map(({ count }) => count.toLocaleString("en-US"));
}

const printRow = (cells) => console.log(`| ${cells.join(" | ")} |`);

try {
  for (const [target, flags] of Object.entries(TARGETS)) {
    const columns = [...POLICIES.map((policy) => `\`${policy}\``), ...Object.keys(PEERS)];
    printRow([target, ...columns]);
    printRow(["---", ...columns.map(() => "---:")]);
    for (const name of readdirSync(PROGRAMS).sort()) printRow([name, ...countsOf(join(PROGRAMS, name), flags)]);
    console.log();
  }
} finally {
  rmSync(folder, { recursive: true });
}
