import { aliases, Effect, locationOf, loopConnectedness, memorySsa, solveDataFlow } from "@ordo/analysis";
import { parseModule } from "@ordo/llvm-ir";
import { expect, test } from "vitest";

function define(body) {
  const fn = parseModule(`
    @g = global i32 0
    @table = constant i32 1
    declare void @unknown(ptr)
    define void @f(ptr %p, ptr %q, ptr noalias %own, i32 %i, i64 %j, i1 %c) {
      %slot = alloca i32
      ${body}
      ret void
    }
    !0 = !{!"root"}
    !1 = !{!"char", !0, i64 0}
    !2 = !{!"int", !1, i64 0}
    !3 = !{!"float", !1, i64 0}
    !10 = !{!1, !1, i64 0}
    !11 = !{!2, !2, i64 0}
    !12 = !{!3, !3, i64 0}`).getFunction("f");
  const named = Object.fromEntries([...fn.instructions].map((instruction) => [instruction.name, instruction]));
  return { fn, named, find: (kind) => [...fn.instructions].filter((instruction) => instruction.kind === kind) };
}

const cells = (flags) => `%k = add ${flags} i32 %i, 1
  %a = getelementptr i32, ptr %p, i32 %i
  %b = getelementptr i32, ptr %p, i32 %k`;

test.each([
  ["two arguments", "", "%p", "%q", "may"],
  ["a noalias argument", "", "%p", "%own", "no"],
  ["an argument and a global", "", "%p", "@g", "may"],
  ["a slot and a loaded pointer", "%r = load ptr, ptr %p", "%slot", "%r", "no"],
  ["a slot that escapes", "store ptr %slot, ptr %q\n%r = load ptr, ptr %p", "%slot", "%r", "may"],
  ["overlapping offsets", "%a = getelementptr i8, ptr %p, i64 3", "%p", "%a", "may"],
  ["neighbours whose index cannot wrap", cells("nsw"), "%a", "%b", "no"],
  ["neighbours whose index may wrap", cells(""), "%a", "%b", "may"],
  ["one field of any element and another", "%a = getelementptr [2 x i32], ptr %p, i64 %j, i64 1", "%p", "%a", "no"],
  [
    "one address spelled twice",
    "%a = getelementptr i32, ptr %p, i64 2\n%b = getelementptr i8, ptr %p, i64 8",
    "%a",
    "%b",
    "must",
  ],
  ["int and float", "", "%p, !tbaa !11", "%q, !tbaa !12", "no"],
  ["int and char", "", "%p, !tbaa !11", "%q, !tbaa !10", "may"],
])("aliasing of %s", (_, setUp, first, second, expected) => {
  const { fn, named } = define(`${setUp}\n%x = load i32, ptr ${first}\n%y = load i32, ptr ${second}`);
  expect(fn.analysis(aliases).alias(locationOf(named.x), locationOf(named.y))).toBe(expected);
});

test.each([
  ["%slot", Effect.None],
  ["%own", Effect.None],
  ["@table", Effect.Read],
  ["%q", Effect.Both],
])("what an unknown call does to %s", (pointer, expected) => {
  const { fn, named, find } = define(`%x = load i32, ptr ${pointer}\ncall void @unknown(ptr %p)`);
  expect(fn.analysis(aliases).effectOn(find("call")[0], locationOf(named.x))).toBe(expected);
});

test("each location sees its own last writer, through a join that does not touch it", () => {
  const { fn, named, find } = define(`
    %next = getelementptr i8, ptr %p, i64 4
    store i32 1, ptr %p
    br i1 %c, label %then, label %join
  then:
    store i32 2, ptr %next
    br label %join
  join:
    %x = load i32, ptr %p
    %y = load i32, ptr %next
    %z = load i32, ptr %own`);
  const stateOf = (load) => fn.analysis(memorySsa).historyOf(locationOf(load)).stateIn(load.block, load);
  expect(stateOf(named.x)).toBe(find("store")[0]);
  expect(stateOf(named.y)).toBe(named.y.block);
  expect(stateOf(named.z)).toBe(fn.entry);
});

test("the solver settles a cycle before its users, and visits those once", () => {
  // 0 feeds the nested cycles 1-4 and 2-3, which feed 5. Each node learns the greatest index that reaches it.
  const nodes = [0, 1, 2, 3, 4, 5].map((index) => ({ index, inputs: [], fact: index, visits: 0 }));
  for (const edge of ["01", "12", "23", "32", "24", "41", "15"]) nodes[edge[1]].inputs.push(nodes[edge[0]]);
  const update = (node) => {
    const { fact } = node;
    node.visits++;
    node.fact = Math.max(fact, ...node.inputs.map((input) => input.fact));
    return node.fact !== fact;
  };
  const { rounds, cycles } = solveDataFlow({ nodes, update, maxRounds: 10, widen: () => expect.unreachable() });
  expect(nodes.map(({ fact }) => fact)).toEqual([0, 4, 4, 4, 4, 5]);
  expect([nodes[0].visits, nodes[5].visits]).toEqual([1, 1]);
  expect(cycles.map(loopConnectedness)).toEqual([2]);
  expect(rounds).toBeLessThanOrEqual(2 + 3);
});
