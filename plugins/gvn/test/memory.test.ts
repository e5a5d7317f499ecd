// Loads and stores that crowd a few overlapping places, in random control flow, irreducible included.
import { loadPlugin, optimize } from "@ordo/driver/node";
import { parseModule } from "@ordo/llvm-ir";
import { interpret, runDifference } from "@ordo/testkit";
import { expect, test } from "vitest";

const plugins = [loadPlugin(new URL("..", import.meta.url))];
const SEEDS = Number(process.env.ORDO_SEEDS ?? 200);

function crowdedProgram(seed: number): string {
  let state = Math.imul(seed, 0x9e3779b1) | 1;
  const below = (limit: number): number => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) % limit;
  };
  const pick = <T>(choices: readonly T[]): T => choices[below(choices.length)];
  const count = 3 + below(7);
  // Each block leads on, so that all are reached. Its other edge may lead back, and is then taken only while fuel lasts.
  const others = Array.from({ length: count }, (_, i) => (below(3) === 0 ? i + 1 : below(count + 1)));
  const lines: string[] = [];
  let names = 0;
  const define = (text: string): string => {
    lines.push(`%t${++names} = ${text}`);
    return `%t${names}`;
  };
  const bases = [pick(["%p", "%slot"]), pick(["%p", "%q", "%slot", "%m0", "@head", "@head"])];
  const address = (block: number): string => {
    const chosen = below(4) === 0 ? `%${pick(["m", "at", "at", "either"])}${block}` : pick(bases);
    if (chosen === "@head" && below(6) === 0) lines.push(`store ptr ${pick(["%p", "%q"])}, ptr @head`);
    const base = chosen === "@head" ? define("load ptr, ptr @head") : chosen;
    const indexed = below(8) === 0 ? define(`getelementptr i32, ptr ${base}, i32 %k${pick([0, block])}`) : base;
    return define(`getelementptr i8, ptr ${indexed}, i32 ${pick([0, 0, 0, 0, 4, 4, 2])}`);
  };
  for (let block = 0; block <= count; block++) {
    const sources = others.flatMap((other, i) =>
      [...new Set([i + 1, other])].filter((to) => to === block).map(() => i),
    );
    const phi = (name: string, initial: string): string =>
      `phi i32 ${[...(block === 0 ? [`[${initial}, %entry]`] : []), ...sources.map((i) => `[%${name}${i}, %b${i}]`)]}`;
    lines.push(`b${block}:`, `%in${block} = ${phi("out", "%x")}`, `%fuel${block} = ${phi("left", "30")}`);
    lines.push(`%at${block} = ${phi("to", "%p").replace("i32", "ptr")}`, `%odd${block} = trunc i32 %in${block} to i1`);
    lines.push(
      `%either${block} = select i1 %odd${block}, ptr ${pick(["%p", "%slot"])}, ptr ${pick(["%q", `%at${block}`])}`,
    );
    lines.push(`%to${block} = getelementptr i8, ptr ${pick(["%p", "%q", "%slot"])}, i32 ${pick([0, 0, 4])}`);
    lines.push(`%k${block} = and i32 %in${block}, 1`, `%m${block} = getelementptr i32, ptr %p, i32 %k${block}`);
    let sum = `%in${block}`;
    for (let steps = below(4); steps > 0; steps--) {
      const action = below(18);
      const pointer = address(block);
      const type = pick(["i32", "i32", "i32", "i16"]);
      if (action < 9) {
        const loaded = define(`load ${type}, ptr ${pointer}, align 1`);
        const wide = type === "i32" ? loaded : define(`zext i16 ${loaded} to i32`);
        sum = define(`add i32 ${define(`mul i32 ${sum}, 31`)}, ${wide}`);
      } else if (action < 14) {
        lines.push(`store ${type} ${type === "i32" ? sum : below(999)}, ptr ${pointer}, align 1`);
      } else if (action === 14)
        lines.push(`call void @llvm.memset.p0.i32(ptr ${pointer}, i8 ${pick([0, 2, "%byte"])}, i32 6, i1 false)`);
      else if (action === 15)
        lines.push(`call void @llvm.memmove.p0.p0.i32(ptr ${pointer}, ptr ${address(block)}, i32 6, i1 false)`);
      else if (action === 16) lines.push(below(2) === 0 ? "call void @bumpHead()" : "store ptr %slot, ptr @head");
      else lines.push(`call void @bump(ptr ${pick(["%q", pointer])})`);
    }
    lines.push(`%out${block} = xor i32 ${sum}, ${below(99)}`, `%left${block} = sub i32 %fuel${block}, 1`);
    const bit = block < count ? define(`icmp ne i32 ${define(`and i32 %out${block}, ${1 << below(4)}`)}, 0`) : "";
    if (block === count) lines.push(`ret i32 %out${block}`);
    else if (others[block] === block + 1) lines.push(`br label %b${block + 1}`);
    else {
      const isTaken = define(`and i1 ${bit}, ${define(`icmp sgt i32 %left${block}, 0`)}`);
      lines.push(`br i1 ${isTaken}, label %b${others[block]}, label %b${block + 1}`);
    }
  }
  const calls = [0, 4, 32, 0, 2, 32].map(
    (offset, i) =>
      `%r${i + 1} = call i32 @kernel(ptr @cells, ptr getelementptr (i8, ptr @cells, i32 ${offset}), i32 %r${i})`,
  );
  return `@cells = global [64 x i8] c"${"abcdefghijklmnop".repeat(4)}"
    @head = global ptr @cells
    declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)
    define void @bump(ptr %p) nounwind willreturn {
      %old = load i8, ptr %p
      %new = add i8 %old, 1
      store i8 %new, ptr %p
      ret void
    }
    declare void @llvm.memmove.p0.p0.i32(ptr, ptr, i32, i1)
    define void @bumpHead() nounwind willreturn {
      %p = load ptr, ptr @head
      call void @bump(ptr %p)
      ret void
    }
    define i32 @kernel(ptr %p, ptr %q, i32 %x) {
    entry:
      %slot = alloca [24 x i8]
      %byte = trunc i32 %x to i8
      store ptr %q, ptr @head
      call void @llvm.memset.p0.i32(ptr %slot, i8 7, i32 24, i1 false)
      br label %b0
      ${lines.join("\n")}
    }
    define i32 @main() {
      %r0 = add i32 0, ${seed}
      ${calls.join("\n")}
      ret i32 %r${calls.length}
    }`;
}

test.each(["always", "promising"])("crowded accesses keep their meaning, guessing %s", async (guess) => {
  const statistics = new Map();
  for (let seed = 1; seed <= SEEDS; seed++) {
    const make = () => parseModule(crowdedProgram(seed));
    const after = await optimize(make(), { plugins, passes: `gvn<guess=${guess}>`, verifyEach: true, statistics });
    expect(runDifference(interpret(make()), interpret(after)), `seed ${seed}`).toBeUndefined();
  }
  expect(statistics.get("gvn.loads-merged")).toBeGreaterThan(SEEDS / 10);
});

async function statisticsOf(text: string) {
  const statistics = new Map();
  await optimize(parseModule(text), { plugins, passes: "gvn<guess=promising>", statistics });
  return statistics;
}

const repeat = (count: number, line: (i: number) => string) =>
  Array.from({ length: count }, (_, i) => line(i)).join("\n");

test("a load is forwarded past thousands of stores", async () => {
  const statistics = await statisticsOf(`define i32 @f(ptr noalias %p, ptr %q, i32 %x) {
    store i32 %x, ptr %p
    ${repeat(3000, (i) => `store i32 ${i}, ptr %q`)}
    %loaded = load i32, ptr %p
    ret i32 %loaded
  }`);
  expect(statistics.get("gvn.loads-eliminated")).toBe(1);
});

test("many objects that are each written and read much later cost a linear number of queries", async () => {
  const count = 2000;
  const statistics = await statisticsOf(`define void @f(i32 %x) {
    ${repeat(count, (i) => `%a${i} = alloca i32`)}
    ${repeat(count, (i) => `store i32 %x, ptr %a${i}`)}
    ${repeat(count, (i) => `%v${i} = load i32, ptr %a${i}`)}
    ret void
  }`);
  expect(statistics.get("gvn.alias-queries")).toBeLessThan((count * count) / 4);
});
