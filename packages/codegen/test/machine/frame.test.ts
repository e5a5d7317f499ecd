import { describe, expect, it } from "vitest";
import { Arrival } from "../../src/allocate/arrival.ts";
import { shareSlots } from "../../src/frame/colouring.ts";
import { layOutFrame, resolveFrameAddresses } from "../../src/frame/lay-out.ts";
import { planFrame } from "../../src/frame/plan.ts";
import { insertPrologueAndEpilogues } from "../../src/frame/prologue.ts";
import { shrinkWrap } from "../../src/frame/shrink-wrap.ts";
import { Address, Constraint, MachineInstruction } from "../../src/index.ts";
import { estimateFrequencies } from "../../src/layout/frequency.ts";
import { LoopNest } from "../../src/layout/loop-nest.ts";
import { functionFromEdges, instructionsOf, newFunction, opcodes, opcodesOf, toyMachine } from "./toy-machine.ts";

const hooks = toyMachine.abi.frame;

function buildFrame(fn, written = 0, arrival = new Arrival()) {
  estimateFrequencies(new LoopNest(fn));
  planFrame(fn, toyMachine);
  layOutFrame(fn, toyMachine, [written]);
  shrinkWrap(fn, toyMachine, arrival);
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
});

describe("a saved register before an early return", () => {
  const make = (opcode, ...registers) => new MachineInstruction(opcode, registers);

  /** The entry copies register 0 to the saved register 3, and then does `rest`. Gives it and the way into the frame. */
  function wrap(incoming, rest, change = () => {}) {
    const { fn, blocks } = functionFromEdges({ entry: ["exit", "work"], work: ["exit"], exit: [] });
    const arrival = Object.assign(new Arrival(), { registers: incoming });
    const [move, branch] = [make(opcodes.move, 3, 0), blocks.entry.first];
    arrival.noteMove(move, 0);
    for (const instruction of [move, ...rest]) blocks.entry.insert(instruction, branch);
    change(move);
    addCall(blocks.work);
    buildFrame(fn, 0b1000, arrival);
    const text = (block) => instructionsOf(block).map(({ opcode, registers }) => opcode.name + registers.join(""));
    return [blocks.entry, blocks.entry.last.target].map((block) => text(block).join(" "));
  }

  it("stays where it arrived", () => {
    expect(wrap([0], [make(opcodes.store, 3)])).toEqual(["store0 branch jump", "prologue move30 jump"]);
  });

  it.each([
    ["its source is overwritten", 0, "move20 constant0 branch jump"],
    ["it is overwritten", 3, "move20 constant2 branch jump"],
  ])("goes to a register that holds no argument when %s", (_, written, entry) => {
    expect(wrap([0, 1], [make(opcodes.constant, written)])).toEqual([entry, "prologue move32 jump"]);
  });

  it("keeps a move that a pass has made into something else", () => {
    const change = (move) => Object.assign(move, { immediate: 1 });
    expect(wrap([0], [], change)).toEqual(["move10 branch jump", "prologue move31 jump"]);
  });

  it.each([
    ["no register is free", [0, 1, 2], make(opcodes.constant, 0)],
    ["the free one is destroyed", [0, 1], Object.assign(make(opcodes.constant, 0), { clobbers: [0b100] })],
    ["it holds an argument itself", [0, 3], make(opcodes.store, 3)],
    [
      "an operand must be in it",
      [0],
      Object.assign(make(opcodes.store, 3), { constraints: [Constraint.use({ fixed: 3 })] }),
    ],
    ["an instruction does not describe its registers", [0], make(opcodes.store, 3, 0)],
  ])("needs the frame when %s", (_, incoming, instruction) => {
    expect(wrap(incoming, [instruction])[0]).toMatch(/^prologue move30 /);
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
