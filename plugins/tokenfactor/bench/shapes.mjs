// Compares the shapes of token factors on huge blocks, and prints the table of the README.
// Usage, in a built checkout: node plugins/tokenfactor/bench/shapes.mjs [STEPS] [RUNS]
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const ORDO = fileURLToPath(new URL("../../../packages/toolchain/bin/ordo.js", import.meta.url));
const REPORT_CPU = `data:text/javascript,process.on("exit",()=>console.error(process.cpuUsage().user+process.cpuUsage().system))`;
const SHAPES = ["tree", "chain", "flat"];

const [steps = 30_000, runs = 5] = process.argv.slice(2).map(Number);
const each = (line) => Array.from({ length: steps }, (_, i) => line(i));
const load = (i) => `%s${i} = getelementptr i32, ptr %src, i32 ${i}\n%v${i} = load i32, ptr %s${i}`;
const store = (value, i) => `%d${i} = getelementptr i32, ptr %dst, i32 ${i}\nstore i32 ${value}, ptr %d${i}`;
const fold = (i) => `%h${i} = ${i % 2 ? "add" : "xor"} i32 ${i === 0 ? 1 : `%h${i - 1}`}, %v${i}`;

const BLOCKS = {
  "Loads, then a call": () => [...each(load), ...each(fold), `call void @sink(i32 %h${steps - 1})`],
  "Loads, then stores": () => [...each(load), ...each((i) => store(`%v${i}`, steps - 1 - i))],
  "A shuffled copy": () => each((i) => (i * 7919) % steps).map((i) => `${load(i)}\n${store(`%v${i}`, i)}`),
  "Scattered stores": () => each((i) => store(0, 16 * i)),
};

function compile(body, shape) {
  const input = `declare void @sink(i32)\ndefine void @f(ptr noalias %dst, ptr noalias %src) {\n${body}\nret void\n}\n`;
  const command = [
    "--import",
    REPORT_CPU,
    ORDO,
    "llc",
    "-O2",
    "-mtriple=x86_64-linux-gnu",
    `--set=tokenfactor.shape=${shape}`,
    "-o",
    "-",
  ];
  const { status, stdout, stderr } = spawnSync(process.execPath, command, {
    input,
    encoding: "utf8",
    maxBuffer: 2 ** 30,
  });
  if (status !== 0) throw new Error(stderr);
  return { instructions: stdout.match(/^\s+[a-z]/gm).length, microseconds: Number(stderr) };
}

console.log(
  `| Block of ${steps.toLocaleString("en")} steps | Instructions: tree / chain / flat | CPU time against tree: chain / flat |`,
);
console.log("| --- | --- | --- |");
for (const [name, lines] of Object.entries(BLOCKS)) {
  const body = lines().join("\n");
  // The shapes take turns, and the fastest run of each counts, so that other load on the machine favours none.
  const rounds = Array.from({ length: runs }, () => SHAPES.map((shape) => compile(body, shape)));
  const [tree, ...others] = SHAPES.map((_, i) => Math.min(...rounds.map((round) => round[i].microseconds)));
  const counts = rounds[0].map(({ instructions }) => instructions.toLocaleString("en")).join(" / ");
  console.log(`| ${name} | ${counts} | ${others.map((time) => (time / tree).toFixed(2)).join(" / ")} |`);
}
