import { DAG_STAGES, IR_STAGES, MACHINE_STAGES } from "@ordo/core";
import { describePipeline } from "@ordo/driver";
import { describe, expect, test } from "vitest";
import schema from "../src/schemas/manifest.schema.json" with { type: "json" };
import { failure, plugin } from "./mocks.ts";

const pipeline = (plugins, options = {}) =>
  describePipeline({ plugins, emit: "ir", disable: ["@ordo/driver"], ...options });

const tunable = plugin("tunable", [
  {
    name: "unroll",
    stages: ["loops", { stage: "vectorize", level: 3, options: { partial: true } }],
    options: {
      partial: { type: "boolean", default: false },
      peel: { type: "boolean", default: true },
      size: { type: "integer", default: 4, minimum: 1 },
      shape: { type: "string", default: "flat", values: ["flat", "tree"] },
    },
  },
]);

describe("the derived pipeline", () => {
  test("has only built-in passes when nothing is installed", () => {
    expect(describePipeline({ level: 0 })).toBe("always-inline");
    expect(describePipeline()).toBe("always-inline,dce");
  });

  test("follows stages, then before and after, then package names, whatever order the plugins come in", () => {
    const plugins = [
      plugin("a", [
        { name: "a1", stages: ["simplify"], after: ["c1", "absent"] },
        { name: "a2", stages: ["late", "early"] },
      ]),
      plugin("b", [{ name: "b1", stages: ["simplify"] }]),
      plugin("c", [
        { name: "c1", stages: ["simplify"] },
        { name: "c2", stages: ["simplify"], before: ["b1"] },
      ]),
    ];
    expect(pipeline(plugins)).toBe("a2,c1,a1,c2,b1,a2");
    expect(pipeline(plugins.toReversed())).toBe("a2,c1,a1,c2,b1,a2");
  });

  test("takes a level and options for each stage", () => {
    expect(pipeline([tunable], { level: 0 })).toBe("");
    expect(pipeline([tunable], { level: 2 })).toBe("unroll");
    expect(pipeline([tunable], { level: 3, set: { "unroll.size": "8" } })).toBe(
      "unroll<size=8>,unroll<partial=true;size=8>",
    );
  });

  test("enables and disables passes and packages", () => {
    const plugins = [
      plugin("p", [
        { name: "shy", stages: ["late"], optIn: true },
        { name: "bold", stages: ["late"] },
      ]),
    ];
    expect(pipeline(plugins)).toBe("bold");
    expect(pipeline(plugins, { enable: ["shy"] })).toBe("shy,bold");
    expect(pipeline(plugins, { disable: ["bold", "absent"] })).toBe("always-inline,dce");
    expect(pipeline(plugins, { disable: ["p"] })).toBe("always-inline,dce");
  });

  test("lowers and runs the back end only on the way to code", () => {
    const plugins = [
      plugin("p", [{ name: "sink", stages: ["lower"] }]),
      plugin("q", [{ name: "combine", stages: [...DAG_STAGES] }], "dagPasses"),
    ];
    expect(pipeline(plugins)).toBe("");
    expect(pipeline(plugins, { emit: "object", passes: "" })).toBe(
      "sink\nbefore-legalize: combine\nafter-legalize: combine",
    );
  });

  test("names a cycle, and no pass that merely waits for it", async () => {
    const stages = ["late"];
    const plugins = [
      plugin("a", [{ name: "waits", stages, after: ["x"] }]),
      plugin("b", [{ name: "x", stages, before: ["y"] }]),
      plugin("c", [{ name: "y", stages, before: ["x"] }]),
    ];
    const report = await failure(() => pipeline(plugins));
    expect(report).toContain("x (b) before y (c) before x (b)");
    expect(report).not.toContain("waits");
  });
});

describe("-passes", () => {
  test.each([
    ["unroll<size=2;partial;no-peel>", "unroll<partial=true;peel=false;size=2>"],
    ["function(loop(unroll<shape=tree,size=4>),unroll), unroll", "unroll<shape=tree>,unroll,unroll"],
    ["default<O3>,unroll", "unroll,unroll<partial=true>,unroll"],
  ])("reads %s", (passes, expected) => {
    expect(pipeline([tunable], { passes })).toBe(expected);
  });

  test.each([
    ["unroll,,dce", "-passes:1:8: error: expected the name of a pass"],
    ["unroll<size=2", 'expected options that end in ">"'],
    ["function(unroll", 'expected "," or ")"'],
    ["unrol", 'did you mean "unroll"?'],
    ["unroll<sise=2>", 'the pass unroll of tunable has no option "sise"\nnote: did you mean "size"?'],
    ["unroll<constructor>", 'has no option "constructor"'],
    ["unroll<size=0>", 'unroll.size of tunable must be an integer from 1, not "0"'],
    ["unroll<size=1.5>", "must be an integer"],
    ["unroll<shape=round>", "must be one of flat, tree"],
    ["default<O4>", "default takes a level"],
  ])("refuses %s", async (passes, message) => {
    expect(await failure(() => pipeline([tunable], { passes }))).toContain(message);
  });

  test("refuses a pass of the back end", async () => {
    const plugins = [plugin("q", [{ name: "combine" }], "dagPasses")];
    expect(await failure(() => pipeline(plugins, { passes: "combine" }))).toContain("is part of the back end");
  });
});

describe("manifests", () => {
  test("have the core's stages in their schema", () => {
    expect(schema.definitions.stage.enum).toEqual([...IR_STAGES, ...DAG_STAGES, ...MACHINE_STAGES]);
  });

  test.each([
    [{ stage: "late" }, 'ordo.passes[0] has an unknown field "stage"; did you mean "stages"?'],
    [{ stages: ["soon"] }, 'ordo.passes[0].stages[0] is "soon", but must be one of: early'],
    [{ stages: [{ level: 2 }] }, 'ordo.passes[0].stages[0] needs a field "stage"'],
    [{ stages: ["after-legalize"] }, 'x cannot run in "after-legalize"'],
    [{ after: "gvn" }, "ordo.passes[0].after must be of type array, not string"],
    [{ options: { n: { type: "integer", default: "4" } } }, "the default of x.n must be an integer"],
    [{ stages: [{ stage: "late", options: { n: 1 } }] }, "x.n, which is not among its options"],
  ])("refuse %j", async (entry, message) => {
    const report = await failure(() => pipeline([plugin("sloppy", [{ name: "x", ...entry }])]));
    expect(report).toContain("the manifest of sloppy is wrong");
    expect(report).toContain(message);
  });

  test("refuse two passes of one name, unless one package is disabled", async () => {
    const plugins = ["one", "two"].map((name) => plugin(name, [{ name: "twin", stages: ["early"] }]));
    expect(await failure(() => pipeline(plugins))).toContain('both one and two contribute a pass named "twin"');
    expect(pipeline(plugins, { disable: ["one"] })).toContain("twin");
  });
});
