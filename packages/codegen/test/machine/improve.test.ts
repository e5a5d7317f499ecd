import { describe, expect, it } from "vitest";
import { removeDeadCode } from "../../src/improve/dead-code.ts";
import { hoistInvariants } from "../../src/improve/hoist.ts";
import { Address, MachineInstruction } from "../../src/index.ts";
import { bypassEmptyBlocks } from "../../src/layout/branches.ts";
import { estimateFrequencies } from "../../src/layout/frequency.ts";
import { LoopNest } from "../../src/layout/loop-nest.ts";
import { mergeTails } from "../../src/layout/tail-merge.ts";
import { functionFromEdges, opcodes, opcodesOf, toyMachine } from "./toy-machine.ts";

function add(block, name, registers = [], address = null) {
  block.insert(new MachineInstruction(opcodes[name], registers, address), block.firstTerminator);
}

function loop() {
  const made = functionFromEdges({ entry: ["body"], body: ["latch"], latch: ["body", "exit"], exit: [] });
  const nest = new LoopNest(made.fn);
  estimateFrequencies(nest);
  return { ...made.blocks, fn: made.fn, nest, values: Array.from({ length: 4 }, () => made.fn.newRegister(0, 4)) };
}

describe("dead code", () => {
  it("includes a cycle through a block parameter", () => {
    const { fn, entry, body, latch, values } = loop();
    const [start, current, next] = values;
    add(entry, "constant", [start]);
    add(body, "add", [next, current, current]);
    body.parameters = [current];
    entry.successors[0].arguments = [start];
    latch.successors[0].arguments = [next];
    expect(removeDeadCode(fn)).toBe(2);
    expect([body.parameters, latch.successors[0].arguments]).toEqual([[], []]);
  });

  it("leaves what is read only on the next trip round a loop", () => {
    const { fn, entry, body, latch, values } = loop();
    const [start, current, step, next] = values;
    add(entry, "constant", [start]);
    add(body, "load", [fn.newRegister(0, 4)], new Address(current));
    add(body, "constant", [step]);
    add(body, "add", [next, current, step]);
    body.parameters = [current];
    entry.successors[0].arguments = [start];
    latch.successors[0].arguments = [next];
    expect(removeDeadCode(fn)).toBe(0);
    expect(body.parameters).toEqual([current]);
  });

  it("leaves an instruction whose flags are read", () => {
    const { fn, latch, values } = loop();
    add(latch, "constant", [values[0]]);
    add(latch, "add", [values[1], values[0], values[0]]);
    expect(removeDeadCode(fn)).toBe(0);
  });
});

describe("hoisting", () => {
  it("moves a constant and arithmetic on it, but no load of memory that may change", () => {
    const { fn, nest, entry, body, values } = loop();
    add(body, "constant", [values[0]]);
    add(body, "add", [values[1], values[0], values[0]]);
    add(body, "load", [values[2]], new Address(values[1]));
    hoistInvariants(fn, nest);
    expect(opcodesOf(entry)).toEqual(["constant", "add", "jump"]);
  });

  it("leaves arithmetic whose flags are read", () => {
    const { fn, nest, latch, values } = loop();
    add(latch, "constant", [values[0]]);
    add(latch, "add", [values[1], values[0], values[0]]);
    hoistInvariants(fn, nest);
    expect(opcodesOf(latch)).toEqual(["add", "branch", "jump"]);
  });
});

describe("tail merging", () => {
  function merge(left, right) {
    const { fn, blocks } = functionFromEdges({ entry: ["a", "b"], a: ["join"], b: ["join"], join: [] });
    for (const name of left) add(blocks.a, name);
    for (const name of right) add(blocks.b, name);
    mergeTails(fn, toyMachine.instructions);
    bypassEmptyBlocks(fn, toyMachine.instructions);
    return fn.blocks.slice(1).map((block) => opcodesOf(block).join(" "));
  }

  it("shares a long end", () => {
    const end = ["load", "store", "call"];
    expect(merge(["add", ...end], ["call", ...end])).toEqual(["add jump", "call jump", "ret", "load store call jump"]);
  });

  it("shares a short end only between blocks that are nothing else", () => {
    expect(merge(["call"], ["call"])).toEqual(["ret", "call jump"]);
    expect(merge(["add", "call"], ["load", "call"])).toEqual(["add call jump", "load call jump", "ret"]);
  });

  it("never parts flags from their reader", () => {
    const end = ["load", "saveflags", "store"];
    expect(merge(["add", ...end], ["restoreflags", ...end])).toHaveLength(3);
  });
});
