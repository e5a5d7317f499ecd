import { describe, expect, it } from "vitest";
import { shareSlots } from "../../src/frame/colouring.ts";
import { layOutFrame, resolveFrameAddresses } from "../../src/frame/lay-out.ts";
import { planFrame } from "../../src/frame/plan.ts";
import { insertPrologueAndEpilogues } from "../../src/frame/prologue.ts";
import { shrinkWrap } from "../../src/frame/shrink-wrap.ts";
import { Address, MachineInstruction } from "../../src/index.ts";
import { estimateFrequencies } from "../../src/layout/frequency.ts";
import { LoopNest } from "../../src/layout/loop-nest.ts";
import { functionFromEdges, newFunction, opcodes, opcodesOf, toyMachine } from "./toy-machine.ts";

const hooks = toyMachine.abi.frame;

function buildFrame(fn, written = 0) {
  estimateFrequencies(new LoopNest(fn));
  planFrame(fn, toyMachine);
  layOutFrame(fn, toyMachine, [written]);
  shrinkWrap(fn, toyMachine);
  resolveFrameAddresses(fn, hooks);
  insertPrologueAndEpilogues(fn, hooks);
}

function touch(block, object) {
  const address = Address.inFrame(object);
  block.insert(new MachineInstruction(opcodes.load, [0], address), block.first);
  return address;
}

const addCall = (block) => block.insert(new MachineInstruction(opcodes.call), block.first);

describe("layout", () => {
  it("keeps the stack aligned at calls, and gives unused objects no room", () => {
    const { fn, blocks } = functionFromEdges({ entry: [] });
    addCall(blocks.entry);
    fn.frame.outgoingSize = 4;
    fn.frame.addLocal(1000, 4);
    const local = touch(blocks.entry, fn.frame.addLocal(8, 8));
    const argument = touch(blocks.entry, fn.frame.addIncoming(4, 4));
    buildFrame(fn, 0b1001);
    expect(fn.frame).toMatchObject({ size: 32, localSize: 24, savedRegisters: [{ register: 3, offset: -8 }] });
    expect(local).toMatchObject({ base: hooks.stackPointer, displacement: 8 });
    expect(argument).toMatchObject({ base: hooks.stackPointer, displacement: 36 });
  });

  it("needs three pointers for a frame that is realigned and grows", () => {
    const { fn, blocks } = functionFromEdges({ entry: [] });
    fn.frame.hasDynamicSize = true;
    const objects = [fn.frame.addLocal(4, 64), fn.frame.addSpill(4), fn.frame.addIncoming(4, 0), fn.frame.dynamicArea];
    const addresses = objects.map((object) => touch(blocks.entry, object));
    buildFrame(fn);
    expect(fn.frame.realignment).toBe(64);
    const { framePointer, stackPointer } = hooks;
    const base = fn.registerLimit - 1;
    expect(addresses.map((address) => address.base)).toEqual([base, framePointer, framePointer, stackPointer]);
    expect(addresses.map(({ displacement }) => displacement)).toEqual([0, -4, 8, 0]);
  });
});

describe("shrink-wrapping", () => {
  it("lets an early return skip the frame", () => {
    const { fn, blocks } = functionFromEdges({ entry: ["exit", "work"], work: ["exit"], exit: [] });
    addCall(blocks.work);
    const argument = touch(blocks.entry, fn.frame.addIncoming(4, 0));
    buildFrame(fn);
    expect(fn.blocks.map((block) => opcodesOf(block).join(" "))).toEqual([
      "load branch jump",
      "prologue call jump",
      "epilogue ret",
      "ret",
    ]);
    expect(argument.displacement).toBe(4);
  });

  it("builds the frame before a loop that needs it, not in it", () => {
    const { fn, blocks } = functionFromEdges({ entry: ["exit", "loop"], loop: ["loop", "exit"], exit: [] });
    addCall(blocks.loop);
    buildFrame(fn);
    expect(opcodesOf(blocks.loop)).not.toContain("prologue");
    expect(opcodesOf(blocks.entry.last.target)).toEqual(["prologue", "jump"]);
  });

  it("refuses when the entry touches a saved register", () => {
    const { fn, blocks } = functionFromEdges({ entry: ["exit", "work"], work: ["exit"], exit: [] });
    blocks.entry.insert(new MachineInstruction(opcodes.constant, [3]), blocks.entry.first);
    buildFrame(fn, 0b1000);
    expect(opcodesOf(blocks.entry)[0]).toBe("prologue");
  });
});

describe("colouring", () => {
  function slotCount(body) {
    const text = body.replace(/(start|end) (%\w)/g, "call void @llvm.lifetime.$1.p0(ptr $2)");
    const fn = newFunction(`define void @f(i1 %c) {\nentry:\n%a = alloca i64\n%b = alloca i64\n${text}\n}
      declare void @llvm.lifetime.start.p0(ptr)
      declare void @llvm.lifetime.end.p0(ptr)`);
    const allocas = [...fn.source.entry].filter(({ kind }) => kind === "alloca");
    const locals = allocas.map((alloca) => fn.frame.addLocal(8, 8, alloca));
    return shareSlots(fn, locals).length;
  }

  it("shares memory between the arms of a branch", () => {
    expect(slotCount("br i1 %c, label %x, label %y\nx: start %a end %a ret void\ny: start %b end %b ret void")).toBe(1);
  });

  it("keeps apart an alloca that lives through the other's block", () => {
    expect(slotCount("start %a br label %x\nx: start %b end %b br label %y\ny: end %a ret void")).toBe(2);
  });

  it("keeps apart two that meet in one block, and one without markers", () => {
    expect(slotCount("start %a end %a start %b end %b ret void")).toBe(2);
    expect(slotCount("br label %x\nx: start %b end %b ret void")).toBe(2);
  });
});
