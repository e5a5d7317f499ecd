// Atomic updates and fences. Loads and stores are ordered enough by themselves, but for a store followed by a load.
import { Address, OpcodeTrait, type Register } from "@ordo/codegen";
import type { AtomicOperation, DagNode } from "@ordo/core";
import { Condition } from "../machine/conditions.ts";
import { pseudo, type X86Opcode } from "../machine/opcodes.ts";
import { addressOf } from "./addresses.ts";
import { saveFlagResult } from "./carries.ts";
import { type Code, isImmediate } from "./code.ts";
import { saveCondition } from "./comparisons.ts";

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

function emitLocked(
  code: Code,
  stem: string,
  form: string,
  width: number,
  registers: Register[],
  address: Address,
  immediate = 0,
): void {
  code.append(locked(code.set.get(stem, form, width)), registers, address, immediate);
}

/** Whether one instruction does the update of an integer that fits in a register. */
export function hasAtomicUpdate(operation: AtomicOperation, isResultUsed: boolean): boolean {
  if (operation === "xchg" || operation === "add" || operation === "sub") return true;
  return !isResultUsed && (operation === "and" || operation === "or" || operation === "xor");
}

/** Selects `atomicrmw`. */
export function selectAtomicUpdate(code: Code, node: DagNode): void {
  const operation = node.memory.operation!;
  const width = node.type.bits;
  const value = node.operand2;
  const address = addressOf(code, node);
  if (operation === "xchg") {
    code.pin(code.emit("xchg", "mr", width, [code.defineResult(node, 0), code.use(value)], address));
  } else if (code.needs(node, 0)) {
    const addend = operation === "sub" ? code.inPlace("neg", Math.max(width, 32), code.use(value)) : code.use(value);
    emitLocked(code, "xadd", "mr", width, [code.define(node), addend], address);
  } else if (isImmediate(value)) emitLocked(code, operation, "mi", width, [], address, value.small);
  else emitLocked(code, operation, "mr", width, [code.use(value)], address);
}

/** Selects `cmpxchg`. */
export function selectCompareExchange(code: Code, node: DagNode): void {
  const registers = [code.use(node.operand(3)), code.defineResult(node, 0), code.use(node.operand2)];
  emitLocked(code, "cmpxchg", "mr", node.type.bits, registers, addressOf(code, node));
  saveFlagResult(code, node);
}

/** The name of a `targeteffect`: `chain, address, expected low and high, new low and high` -> old low and high, success. */
export const PAIR_COMPARE_EXCHANGE = "cmpxchg8b";

/** Selects {@link PAIR_COMPARE_EXCHANGE}. */
export function selectPairCompareExchange(code: Code, node: DagNode): void {
  const [address, oldLow, oldHigh, newLow, newHigh] = node.operands.slice(1).map((operand) => code.use(operand));
  const results = [code.defineResult(node, 0), code.defineResult(node, 1)];
  // The instruction takes four registers, so its address is kept to one.
  emitLocked(code, "cmpxchg8b", "m", 0, [...results, oldLow, newHigh, oldHigh, newLow], new Address(address));
  if (code.needs(node, 2)) saveCondition(code, Condition.Equal, code.define(node.result(2)!));
}

/** Selects `fence`. Its place in the chain already keeps the compiler from moving accesses across it. */
export function selectFence(code: Code, node: DagNode): void {
  if (node.memory.ordering === "seq_cst" && !node.memory.isSingleThread) code.emit("mfence", "", 0, []);
}
