// How the cost grows with the input, and what is left of it with almost none.
import { readFileSync, writeFileSync } from "node:fs";
import { asset, ordo, race, residentOrdo, row, run, scratch, times } from "./processes.ts";
import { Program } from "./programs.ts";
import { SHAPES } from "./shapes.ts";

const COPIES = 10;

/** Ten times the Duktape module against one. The copies differ in the names of what they define. */
export function measureScaling(): void {
  const ir = new Program("corpus/duktape.c").emitIr("x86_64");
  const text = readFileSync(ir, "latin1");
  const defined = new Set(
    [...text.matchAll(/^(?:define [^@]*(@[\w.]+)|(@[\w.]+) = (?!external))/gm)].map(
      ([, fn, variable]) => fn ?? variable,
    ),
  );
  const copies = Array.from({ length: COPIES }, (_, copy) => {
    writeFileSync(
      scratch(`copy${copy}.ll`),
      text.replace(/c"[^"]*"|@[\w.]+/g, (name) => (defined.has(name) ? `${name}.copy${copy}` : name)),
      "latin1",
    );
    return scratch(`copy${copy}.ll`);
  });
  run(["llvm-link-22", "-S", ...copies, "-o", scratch("tenfold.ll")]);
  const [one, ten] = race(
    [ir, scratch("tenfold.ll")].map((input) => ordo("build", "-O2", "-c", input, "-o", scratch("scaled.o"))),
    1,
  );
  row(["Ten times the Duktape module", "Time", "Peak memory"], true);
  row(["against one", times(ten.seconds / one.seconds), times(ten.megabytes / one.megabytes)]);
}

const PARTS = 4000;

/** Ten times as much of each shape whose name matches, against the shape. */
export function measureGrowth(only: RegExp): void {
  row([`${COPIES * PARTS} against ${PARTS}`, "Time", "Peak memory"], true);
  for (const [name, write] of Object.entries(SHAPES).filter(([name]) => only.test(name))) {
    const commands = [PARTS, COPIES * PARTS].map((parts) => {
      writeFileSync(scratch(`${parts}.ll`), write(parts));
      return ordo("build", "-O2", "-c", scratch(`${parts}.ll`), "-o", scratch("scaled.o"));
    });
    const [one, ten] = race(commands, 1);
    row([name, times(ten.seconds / one.seconds), times(ten.megabytes / one.megabytes)]);
  }
}

const HELLO = `@text = private constant [6 x i8] c"hello\\00"
declare i32 @puts(ptr)
define i32 @main() {
  call i32 @puts(ptr @text)
  ret i32 0
}
`;

/** Building hello-world into an executable, against starting Node with nothing to do. */
export function measureStartUp(): void {
  writeFileSync(scratch("hello.ll"), HELLO);
  writeFileSync(scratch("empty.js"), "");
  const hello = ["build", scratch("hello.ll"), "-o", scratch("hello")];
  const commands = {
    "the client alone, for `--version`": ordo("--version"),
    "an empty job, resident": residentOrdo("opt", scratch("empty.js")),
    "hello-world, resident": residentOrdo(...hello),
    "hello-world, cold": ordo(...hello),
  };
  const costs = race([[process.execPath, scratch("empty.js")], ...Object.values(commands)], 30);
  row(["Against an empty Node process", "Time"], true);
  Object.keys(commands).forEach((name, i) => {
    row([name, times(costs[i + 1].seconds / costs[0].seconds)]);
  });
}

/** Value numbering in dependence order against plain block order, on a function whose phis are listed backwards. */
export function measureGvnOrder(): void {
  writeFileSync(scratch("long.ll"), run([process.execPath, asset("long-function.mjs"), "dependent-phis", "10000"]));
  const report = (order: string): string => scratch(`${order}.json`);
  const orders = ["ssa", "blocks"];
  const command = (order: string, ...flags: string[]): readonly string[] =>
    ordo("opt", `-passes=gvn<order=${order}>`, ...flags, scratch("long.ll"), "-o", scratch("out.ll"));
  const costs = race(
    orders.map((order) => command(order)),
    2,
  );
  row(["gvn on 10,000 blocks", "Rounds", "Time"], true);
  orders.forEach((order, i) => {
    run(command(order, "-stats-json", `-info-output-file=${report(order)}`));
    const rounds = JSON.parse(readFileSync(report(order), "utf8"))["gvn.max-iterations"];
    row([`order=${order}`, `${rounds}`, times(costs[i].seconds / costs[0].seconds)]);
  });
}
