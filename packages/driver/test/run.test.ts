import { Builder, defineAnalysis, defineFunctionPass, defineRules, Module, types, unsupported } from "@ordo/core";
import { compile, optimize } from "@ordo/driver";
import { describe, expect, test } from "vitest";
import { failure, mockTarget, plugin, spy, TWO_FUNCTIONS } from "./mocks.ts";

async function logOf(input, options) {
  const lines = [];
  await compile(input, { emit: "ir", ...options, log: (text) => lines.push(text) });
  return lines.join("\n");
}

describe("function passes", () => {
  test("run back to back on callees first, in a new sweep after the module stage", async () => {
    const visits = [];
    const passes = [
      spy(visits, "a", { stages: ["early"] }),
      spy(visits, "b", { stages: ["inline"] }),
      spy(visits, "c", { stages: ["cleanup"] }),
    ];
    await optimize(TWO_FUNCTIONS, { plugins: [plugin("p", passes)], disable: ["always-inline"] });
    expect(visits.join(" ")).toBe("a:callee a:caller b:callee c:callee b:caller c:caller");
  });

  test("of the module stage finish every function before the main optimizer begins", async () => {
    const visits = [];
    const passes = [spy(visits, "a", { stages: ["module"] }), spy(visits, "b", { stages: ["inline"] })];
    await optimize(TWO_FUNCTIONS, { plugins: [plugin("p", passes)], disable: ["always-inline"] });
    expect(visits.join(" ")).toBe("a:callee a:caller b:callee b:caller");
  });

  test("see a function again unless they found nothing to do in it as it is", async () => {
    const visits = [];
    const stages = ["simplify", "cleanup", "summarize"];
    const code = defineFunctionPass((fn) => {
      visits.push("b");
      [...fn.instructions].find((instruction) => instruction.kind === "add")?.erase();
    });
    const text = "define void @f() { %a = add i8 1, 1  ret void }";
    const plugins = [plugin("p", [spy(visits, "a", { stages }), { name: "b", stages, code }])];
    await optimize(text, { plugins });
    expect(visits.splice(0).join(" ")).toBe("a:f b a:f b");
    await optimize(text, { plugins, skipNothing: true });
    expect(visits.join(" ")).toBe("a:f b a:f b a:f b");
  });

  test("see an unchanged function again with other options, or after the module may have changed", async () => {
    const visits = [];
    const options = { deep: { type: "boolean", default: false } };
    const stages = ["early", "simplify", { stage: "loops", options: { deep: true } }, "cleanup"];
    await optimize("define void @f() { ret void }", {
      plugins: [plugin("p", [spy(visits, "a", { stages, options })])],
    });
    expect(visits).toHaveLength(3);
  });

  test("see an unchanged function again if they ask to, or if they look at their stage", async () => {
    const visits = [];
    const stages = ["simplify", "cleanup"];
    const code = defineFunctionPass((_, context) => visits.push(context.stage));
    const plugins = [plugin("p", [spy(visits, "a", { stages, revisit: true }), { name: "b", stages, code }])];
    await optimize("define void @f() { ret void }", { plugins });
    expect(visits).toEqual(["a:f", "simplify", "a:f", "cleanup"]);
  });

  test("see an unchanged function again if they print", async () => {
    const code = defineFunctionPass((fn, context) => context.print(fn.name));
    const plugins = [plugin("p", [{ name: "a", stages: ["simplify", "cleanup"], code }])];
    expect((await logOf("define void @f() { ret void }", { plugins })).match(/f/g)).toHaveLength(2);
  });

  test("are ordered without recursion along a long chain of calls", async () => {
    const visits = [];
    const chain = Array.from(
      { length: 20_000 },
      (_, i) => `define void @f${i}() { call void @f${(i + 1) % 20_000}() ret void }`,
    );
    await optimize(chain.join("\n"), { plugins: [plugin("p", [spy(visits, "a")])], passes: "a" });
    expect([visits.length, visits[0], visits.at(-1)]).toEqual([20_000, "a:f19999", "a:f0"]);
  });

  test("skip optnone functions unless required, and say so when they were named", async () => {
    const text = "define void @f() noinline optnone { ret void }";
    const visits = [];
    const plugins = [
      plugin("p", [spy(visits, "a", { stages: ["late"] }), spy(visits, "must", { stages: ["late"], level: 0 })]),
    ];
    expect(await logOf(text, { plugins })).toBe("");
    expect(await logOf(text, { plugins, passes: "a" })).toMatch(/skipped @f, marked optnone\nnote: -ignore-optnone/);
    expect(visits).toEqual(["must:f"]);
    expect(await logOf(text, { plugins, passes: "a", ignoreOptnone: true })).toBe("");
    expect(visits).toEqual(["must:f", "a:f"]);
  });

  test("are not loaded unless they run", async () => {
    const load = () => Promise.reject(new Error("no such module"));
    const plugins = [{ ...plugin("lazy", [{ name: "a", stages: ["late"], level: 3 }]), load }];
    await optimize(TWO_FUNCTIONS, { plugins });
    expect(await failure(() => optimize(TWO_FUNCTIONS, { plugins, level: 3 }))).toContain(
      "cannot load ./dist/index.js of lazy: no such module",
    );
  });
});

describe("other contributions", () => {
  test("rules run without any combiner, and know the bits of values", async () => {
    const code = defineRules({ "needless-mask": "and(x, C) => x if allZero(x, ~C)" });
    const plugins = [plugin("p", [{ name: "masks", stages: ["cleanup"], code }], "rules")];
    const text = "define i32 @f(i8 %x) { %wide = zext i8 %x to i32  %low = and i32 %wide, 255  ret i32 %low }";
    const statistics = new Map();
    expect(await compile(text, { plugins, emit: "ir", statistics })).toContain("ret i32 %wide");
    expect(statistics.get("masks.needless-mask")).toBe(1);
  });

  test("an analysis can be printed, and used by another plugin", async () => {
    const code = defineAnalysis({
      name: "size",
      dependsOn: "instructions",
      compute: (fn) => [...fn.instructions].length,
      print: (size, fn) => `${fn.name} has ${size}`,
    });
    const user = defineFunctionPass((fn, context) => context.print(`${fn.analysis(context.findAnalysis("size"))}`));
    const plugins = [
      plugin("p", [{ name: "size", code }], "analyses"),
      plugin("q", [{ name: "user", uses: ["size"], code: user }]),
    ];
    expect(await logOf(TWO_FUNCTIONS, { plugins, passes: "dce,print<size>,user" })).toBe(
      "callee has 1\n1\ncaller has 2\n2",
    );
  });
});

describe("a faulty pass is named with its plugin and function", () => {
  test.each([
    ["throws", () => null.field, "the pass bad of third-party failed in @callee: Cannot read"],
    ["is asynchronous", async () => {}, "the pass bad of third-party returned a promise in @callee"],
    ["breaks the IR", (fn) => fn.entry.terminator.erase(), "the pass bad of third-party left invalid IR in @callee"],
  ])("when it %s", async (_, run, message) => {
    const plugins = [plugin("third-party", [{ name: "bad", code: defineFunctionPass(run) }])];
    const report = await failure(() => optimize(TWO_FUNCTIONS, { plugins, passes: "bad" }));
    expect(report).toContain(message);
    expect(report).toContain("--disable=bad");
  });

  test("but not when it refuses its input", async () => {
    const refuse = (fn) => {
      throw unsupported("a wish", fn);
    };
    const plugins = [plugin("third-party", [{ name: "choosy", code: defineFunctionPass(refuse) }])];
    const report = await failure(() => optimize(TWO_FUNCTIONS, { plugins, passes: "choosy" }));
    expect(report).toBe("error: a wish is not supported (in @callee)");
  });

  test("when its export is no pass", async () => {
    const plugins = [plugin("third-party", [{ name: "bad", code: () => {} }])];
    expect(await failure(() => optimize(TWO_FUNCTIONS, { plugins, passes: "bad" }))).toContain("defineFunctionPass");
  });
});

describe("inspection", () => {
  test("bisecting skips the optional runs past the limit", async () => {
    const visits = [];
    const plugins = [plugin("p", [spy(visits, "a"), spy(visits, "must", { level: 0 })])];
    const log = await logOf(TWO_FUNCTIONS, { plugins, passes: "a,must", bisectLimit: 1 });
    expect(log).toBe("BISECT: running pass (1) a on callee\nBISECT: NOT running pass (2) a on caller");
    expect(visits).toEqual(["a:callee", "must:callee", "must:caller"]);
  });

  test("dumps show what is asked for", async () => {
    const headings = async (options) =>
      (await logOf(TWO_FUNCTIONS, { passes: "dce", ...options })).match(/Dump \w+ \w+ on \w+/g);
    expect(await headings({ printChanged: true })).toEqual(["Dump After dce on callee"]);
    expect(await headings({ printBefore: ["dce"], printAfter: ["*"], printFunctions: ["caller"] })).toEqual([
      "Dump Before dce on caller",
      "Dump After dce on caller",
    ]);
  });

  test("remarks, counters and times are filed under the pass", async () => {
    const code = defineFunctionPass((fn, context) => {
      context.remark(fn, "did");
      context.remarkMissed(fn.entry.first, "could not");
      context.count("seen");
      context.recordMaximum("longest", fn.name === "callee" ? 9 : 2);
    });
    const [statistics, timings] = [new Map(), new Map()];
    const options = { plugins: [plugin("p", [{ name: "a", code }])], passes: "a", statistics, timings };
    const log = await logOf(TWO_FUNCTIONS, { ...options, remarks: /other/, missedRemarks: /^a$/ });
    expect(log).toBe("remark: in @callee: could not [a, missed]\nremark: in @caller: could not [a, missed]");
    expect(Object.fromEntries(statistics)).toEqual({ "a.seen": 2, "a.longest": 9 });
    expect([...timings.keys()]).toEqual(expect.arrayContaining(["read", "a", "print"]));
  });
});

describe("targets", () => {
  const plugins = [mockTarget("narrow", 32), mockTarget("wide", 64)];

  test("are chosen by triple, and give the module their layout", async () => {
    const module = await optimize(TWO_FUNCTIONS, { plugins, triple: "wide" });
    expect([module.triple, module.dataLayout.pointerBits]).toEqual(["wide-unknown-linux-gnu", 64]);
    expect((await optimize(`target triple = "narrow-pc-linux"`, { plugins })).dataLayout.pointerBits).toBe(32);
  });

  test("refuse a module whose layout is another's", async () => {
    const report = await failure(() => optimize(`target datalayout = "e-p:64:64"`, { plugins, triple: "narrow" }));
    expect(report).toContain("has 64-bit pointers, but narrow-unknown-linux-gnu has 32-bit ones");
  });

  test("that lack a method are refused by its name", async () => {
    const code = { dataLayout: "e", emit: () => new Uint8Array() };
    const plugins = [plugin("half", [{ name: "half", triples: ["half-linux"], code }], "targets")];
    const report = await failure(() => compile(TWO_FUNCTIONS, { plugins, triple: "half" }));
    expect(report).toContain('"half" of half is not a target: it has no costsOf function');
  });

  test("are needed only for code", async () => {
    await optimize(TWO_FUNCTIONS, { plugins, triple: "vax-dec-ultrix" });
    const report = await failure(() => compile(TWO_FUNCTIONS, { plugins, triple: "vax-dec-ultrix" }));
    expect(report).toContain("no target for vax-dec-ultrix is installed\nnote: the installed targets serve: narrow-");
  });

  test("link text, built modules and objects", async () => {
    const module = new Module();
    new Builder(module.addFunction("built", types.function(types.void, [])).addBlock()).ret();
    const object = { name: "other.o", bytes: new TextEncoder().encode("other") };
    const executable = await compile([TWO_FUNCTIONS, module, object], { plugins, libraries: ["m"] });
    expect(new TextDecoder().decode(executable)).toBe("object(caller,callee,built)+other -lm");
  });

  test("do not link modules for two machines", async () => {
    const inputs = ["narrow", "wide"].map((name) => `target triple = "${name}-linux"`);
    expect(await failure(() => compile(inputs, { plugins }))).toContain("cannot be linked with code for narrow-linux");
  });

  test("run contributed DAG passes, which can be watched", async () => {
    const combine = plugin(
      "q",
      [{ name: "combine", stages: ["before-legalize"], code: { kind: "dag", run() {} } }],
      "dagPasses",
    );
    const options = {
      plugins: [...plugins, combine],
      emit: "assembly",
      printAfter: ["combine"],
      viewDag: ["build", "bild"],
    };
    expect((await logOf("define void @f() { ret void }", options)).split("\n")).toEqual([
      "graphviz of f",
      "; *** IR Dump After combine on f ***",
      "dag of f",
      'warning: there is no DAG stage named "bild"; the stages are: build',
    ]);
  });
});

describe("built-in passes", () => {
  test("a module that was built wrong is refused before any pass sees it", async () => {
    const module = new Module();
    module.addFunction("open", types.function(types.void, [])).addBlock();
    expect(await failure(() => optimize(module))).toContain("invalid IR in @open");
  });

  test("dce removes chains, and keeps effects", async () => {
    const text = `define void @f(ptr %p) {
      %a = load i32, ptr %p
      %b = mul i32 %a, %a
      %kept = load volatile i32, ptr %p
      ret void }`;
    const result = await compile(text, { emit: "ir", passes: "dce" });
    expect(result.match(/%\w+ =/g)).toEqual(["%kept ="]);
  });

  test("always-inline goes through nested calls and into optnone callers, and stops at recursion", async () => {
    const text = `
      define i32 @main() noinline optnone {
        %a = call i32 @outer()
        %b = call i32 @inner() noinline
        call void @again()
        ret i32 %a }
      define internal i32 @outer() alwaysinline { %r = call i32 @inner()  ret i32 %r }
      define available_externally i32 @inner() alwaysinline { ret i32 7 }
      define void @again() alwaysinline { call void @again()  ret void }`;
    const module = await optimize(text, { level: 0, verifyEach: true });
    const calls = [...module.getFunction("main").instructions].filter((instruction) => instruction.isCall());
    expect(calls.map((call) => call.calledFunction.name)).toEqual(["inner", "again"]);
    expect(module.getFunction("outer")).toBeUndefined();
  });
});
