// A machine with one instruction for each kind of DAG node, whose arithmetic destroys the flags.

import { parseModule } from "@ordo/llvm-ir";
import { openFrame } from "../../src/frame/plan.ts";
import { Address, Constraint, MachineInstruction, Opcode, OpcodeTrait as Trait } from "../../src/index.ts";
import { MachineFunction } from "../../src/machine/function.ts";

const [def, use] = [Constraint.def(), Constraint.use()];

export const opcodes = {
  jump: new Opcode("jump", Trait.Jump),
  branch: new Opcode("branch", Trait.Branch | Trait.ReadsFlags),
  dispatch: new Opcode("dispatch", Trait.IndirectJump),
  ret: new Opcode("ret", Trait.Exit),
  call: new Opcode("call", Trait.Call),
  constant: new Opcode("constant", 0, [def]),
  move: new Opcode("move", 0, [def, use]),
  load: new Opcode("load", Trait.Loads, [def]),
  store: new Opcode("store", Trait.Stores, [use]),
  add: new Opcode("add", Trait.WritesFlags, [def, use, use]),
  addcarry: new Opcode("addcarry", Trait.ReadsFlags | Trait.WritesFlags, [def, use, use]),
  addmemory: new Opcode("addmemory", Trait.Loads | Trait.WritesFlags, [def, use]),
  saveflags: new Opcode("saveflags", Trait.ReadsFlags, [def]),
  restoreflags: new Opcode("restoreflags", Trait.WritesFlags, [use]),
  prologue: new Opcode("prologue", Trait.SideEffects),
  epilogue: new Opcode("epilogue", Trait.SideEffects),
};

export function aimed(opcode, target) {
  return Object.assign(new MachineInstruction(opcode), { target });
}

function newSelector(s) {
  const addressOf = (node) => {
    const pointer = node.operand(1);
    const hasOffset = pointer.kind === "add" && pointer.operand(1).kind === "int";
    return hasOffset ? new Address(s.use(pointer.operand(0)), pointer.operand(1).small) : new Address(s.use(pointer));
  };
  const arithmetic = (opcode, node) => s.emit(opcode, [s.define(node), s.use(node.operand(0)), s.use(node.operand(1))]);
  const rules = {
    ret: () => s.emit(opcodes.ret),
    int: (node) => s.emit(opcodes.constant, [s.define(node)], null, node.small),
    load: (node) => s.emit(opcodes.load, [s.define(node)], addressOf(node)),
    store: (node) => s.emit(opcodes.store, [s.use(node.operand(2))], addressOf(node)),
    add(node) {
      if (!s.canFoldLoad(node.operand(1))) return arithmetic(opcodes.add, node);
      s.emit(opcodes.addmemory, [s.define(node), s.use(node.operand(0))], addressOf(node.operand(1)));
    },
    xor: (node) => arithmetic(opcodes.add, node),
    addcarry(node) {
      const startsChain = node.operand(2).kind === "int";
      if (!startsChain) s.readFlags(node.operand(2));
      arithmetic(startsChain ? opcodes.add : opcodes.addcarry, node);
      if (s.isNeeded(node.result(1))) s.emit(opcodes.saveflags, [s.define(node.result(1))]);
    },
  };
  return {
    enter() {},
    select: (node) => rules[node.kind](node),
    restoreFlags: (value) => s.emit(opcodes.restoreflags, [s.use(value)]),
  };
}

export const toyMachine = {
  registers: {
    classes: [
      {
        names: ["a", "b", "c", "d", "base", "frame", "stack"],
        order: [0, 1, 2, 3, 4, 5],
        calleeSaved: 0b111000,
        size: 4,
      },
    ],
    classOf: () => 0,
    spillSizeOf: () => 4,
  },
  instructions: {
    move: (target, source) => new MachineInstruction(opcodes.move, [target, source]),
    jump: (target) => aimed(opcodes.jump, target),
    invertBranch(branch) {
      branch.condition ^= 1;
    },
  },
  abi: {
    frame: {
      framePointer: 5,
      stackPointer: 6,
      returnAddressSize: 4,
      stackAlignment: 16,
      redZone: 0,
      prologue: () => [new MachineInstruction(opcodes.prologue)],
      epilogue: () => [new MachineInstruction(opcodes.epilogue)],
    },
  },
  newSelector,
};

export function newFunction(text = "define void @f() { ret void }") {
  const source = parseModule(text).functions.find((fn) => !fn.isDeclaration);
  const fn = new MachineFunction(source, { level: 2, isPositionIndependent: false }, toyMachine.registers);
  openFrame(fn, toyMachine);
  return fn;
}

export function instructionsOf(block) {
  const instructions = [];
  for (let at = block.first; at !== null; at = at.next) instructions.push(at);
  return instructions;
}

export const opcodesOf = (block) => instructionsOf(block).map(({ opcode }) => opcode.name);

/** A function from its edges, such as `{ entry: ["a", "b:9"], a: [], b: [] }`. A number after a name is a weight. */
export function functionFromEdges(edges) {
  const fn = newFunction();
  const blocks = Object.fromEntries(Object.keys(edges).map((name) => [name, fn.addBlock()]));
  for (const [name, targets] of Object.entries(edges)) {
    const block = blocks[name];
    if (targets.length === 0) block.insert(new MachineInstruction(opcodes.ret));
    targets.forEach((text, i) => {
      const [target, weight = 0] = text.split(":");
      block.addEdge(blocks[target], Number(weight));
      block.insert(aimed(i === targets.length - 1 ? opcodes.jump : opcodes.branch, blocks[target]));
    });
  }
  const names = new Map(Object.entries(blocks).map(([name, block]) => [block, name]));
  return { fn, blocks, namesOf: (list) => list.map((block) => names.get(block) ?? "new").join(" ") };
}
