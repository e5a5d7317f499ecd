// Random webs of phis and selects over a few slots and a global, with accesses and comparisons through them.
import { loadPlugin, optimize } from "@ordo/driver/node";
import { parseModule } from "@ordo/llvm-ir";
import { interpret, runDifference } from "@ordo/testkit";
import { expect, test } from "vitest";

const plugins = [loadPlugin(new URL("..", import.meta.url))];
const SEEDS = Number(process.env.ORDO_SEEDS ?? 150);

function program(seed: number): string {
  let state = Math.imul(seed, 0x9e3779b1) | 1;
  const pick = <T>(choices: readonly T[]): T => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return choices[(state >>> 0) % choices.length];
  };
  const roots = pick([
    ["%a", "%b"],
    ["%a", "%b", "%b4"],
    ["%a", "%b", "@cells"],
    ["%a", "@cells"],
  ]);
  const pointers = [...roots, "%p", "%q"];
  const lines: string[] = [];
  let sum = "%sum";
  for (let n = 0; n < 8; n++) {
    const [x, y] = [pick(pointers), pick(pointers)];
    const action = pick(["select", "select", "load", "load", "store", "copy", "compare"]);
    lines.push(`%at${n} = getelementptr i8, ptr ${x}, i32 ${pick([0, 4])}`);
    if (action === "select") {
      lines.push(`%bit${n} = and i32 ${sum}, ${pick([1, 2, 4])}`, `%c${n} = icmp eq i32 %bit${n}, 0`);
      lines.push(`%s${n} = select i1 %c${n}, ptr ${x}, ptr ${y}`);
      pointers.push(`%s${n}`);
    } else if (action === "store") lines.push(`store i32 ${sum}, ptr %at${n}`);
    else if (action === "copy") lines.push(`call void @llvm.memmove.p0.p0.i32(ptr ${x}, ptr ${y}, i32 4, i1 false)`);
    else {
      if (action === "load") lines.push(`%v${n} = load i32, ptr %at${n}`);
      else lines.push(`%c${n} = icmp ${pick(["eq", "ne"])} ptr ${x}, ${y}`, `%v${n} = zext i1 %c${n} to i32`);
      lines.push(`%m${n} = mul i32 ${sum}, 31`, `%sum${n} = add i32 %m${n}, %v${n}`);
      sum = `%sum${n}`;
    }
  }
  return `@cells = global [3 x i32] [i32 3, i32 14, i32 15]
    declare void @llvm.memmove.p0.p0.i32(ptr, ptr, i32, i1)
    define i32 @main() {
    entry:
      %a = alloca [2 x i32]
      %b = alloca [3 x i32]
      %b4 = getelementptr i8, ptr %b, i32 4
      store [2 x i32] [i32 1, i32 6], ptr %a
      store [3 x i32] [i32 18, i32 7, i32 29], ptr %b
      br label %loop
    loop:
      %i = phi i32 [ 0, %entry ], [ %next, %loop ]
      %sum = phi i32 [ ${seed}, %entry ], [ ${sum}, %loop ]
      %p = phi ptr [ ${pick(roots)}, %entry ], [ ${pick(pointers)}, %loop ]
      %q = phi ptr [ ${pick(roots)}, %entry ], [ ${pick(pointers)}, %loop ]
      ${lines.join("\n")}
      %next = add i32 %i, 1
      %more = icmp ult i32 %next, 6
      br i1 %more, label %loop, label %done
    done:
      ret i32 ${sum}
    }`;
}

test("slots behind random choices keep their meaning", async () => {
  const statistics = new Map();
  for (let seed = 1; seed <= SEEDS; seed++) {
    const make = () => parseModule(program(seed));
    const after = await optimize(make(), { plugins, passes: "sroa", verifyEach: true, statistics });
    expect(runDifference(interpret(make()), interpret(after)), `seed ${seed}`).toBeUndefined();
  }
  expect(statistics.get("sroa.split")).toBeGreaterThan(SEEDS / 3);
});
