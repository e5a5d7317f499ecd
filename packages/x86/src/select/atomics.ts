// Atomic updates and fences. Loads and stores are ordered enough by themselves, but for a store followed by a load.
import { Address, type MachineInstruction, OpcodeTrait } from "@ordo/codegen";
import type { AtomicOperation, DagNode } from "@ordo/core";
import { Condition } from "../machine/conditions.ts";
import { pseudo, type X86Opcode } from "../machine/opcodes.ts";
import { addressOf } from "./addresses.ts";
import { saveFlag } from "./carries.ts";
import type { Code } from "./code.ts";
import { saveCondition } from "./comparisons.ts";
import { exact, working } from "./operands.ts";
import { type Rules, rule } from "./rule.ts";

const lockedOpcodes = new WeakMap<X86Opcode, X86Opcode>();

/** `opcode` with its `lock` prefix, as one instruction. */
function locked(opcode: X86Opcode): X86Opcode {
  let result = lockedOpcodes.get(opcode);
  if (result === undefined) {
    const traits = opcode.traits | OpcodeTrait.SideEffects;
    result = pseudo(`lock ${opcode.name}`, traits, [...opcode.constraints], (code, instruction) => {
      const plain = instruction.clone();
      plain.opcode = opcode;
      code.emit("lock", "", 0);
      code.instructions.push(plain);
    });
    lockedOpcodes.set(opcode, result);
  }
  return result;
}

/** Gives an instruction its `lock` prefix. */
function lock(instruction: MachineInstruction): void {
  instruction.opcode = locked(instruction.opcode as X86Opcode);
}

/** Whether one instruction does the update of an integer that fits in a register. */
export function hasAtomicUpdate(operation: AtomicOperation, isResultUsed: boolean): boolean {
  if (operation === "xchg" || operation === "add" || operation === "sub") return true;
  return !isResultUsed && (operation === "and" || operation === "or" || operation === "xor");
}

/** Selects `PAIR_COMPARE_EXCHANGE`. */
export function selectPairCompareExchange(code: Code, node: DagNode): void {
  const [address, oldLow, oldHigh, newLow, newHigh] = node.operands.slice(1).map((operand) => code.use(operand));
  const registers = [code.defineResult(node, 0), code.defineResult(node, 1), oldLow, newHigh, oldHigh, newLow];
  // The instruction takes four registers, so its address is kept to one.
  lock(code.emit(code.wordBits === 64 ? "cmpxchg16b" : "cmpxchg8b", "m", 0, registers, new Address(address)));
  if (code.needs(node, 2)) code.assign(code.define(node.result(2)!), saveCondition(code, Condition.Equal));
}

/** Only the updates that {@link hasAtomicUpdate} get here. */
// biome-ignore format: a rule reads best on one line
export const ATOMICS: Rules = { on: ["any"], rules: {
  "exchange": rule("atomicrmw(_, x)", (_, { node }) => node.memory.operation === "xchg", (code, { node, x }) =>
    code.pin(code.emit("xchg", "mr", exact(x), [code.defineResult(node, 0), code.use(x)], addressOf(code, node)))),
  "atomic-update": rule("atomicrmw:unused(_, x)", (code, { node, x }) => {
    code.op(node.memory.operation as "add" | "sub" | "and" | "or" | "xor", exact(x), addressOf(code, node), x);
    lock(code.last);
  }),
  "exchange-and-add": rule("atomicrmw(_, x)", (code, { node, x }) => {
    const addend = node.memory.operation === "sub" ? code.op("neg", working(x), x) : code.use(x);
    lock(code.emit("xadd", "mr", exact(x), [code.define(node), addend], addressOf(code, node)));
  }),
  "compare-and-exchange": rule("cmpxchg(_, x, y)", (code, { node, x, y }) => {
    const registers = [code.use(y), code.defineResult(node, 0), code.use(x)];
    lock(code.emit("cmpxchg", "mr", exact(x), registers, addressOf(code, node)));
    saveFlag(code, node);
  }),
  // Its place in the chain already keeps the compiler from moving accesses across it.
  "fence": rule("fence", (code, { node }) => {
    if (node.memory.ordering === "seq_cst" && !node.memory.isSingleThread) code.op("mfence", 0);
  }),
} };
