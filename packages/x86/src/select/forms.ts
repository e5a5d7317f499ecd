// Chooses the form of an instruction for its inputs, from the table alone. A constant becomes an immediate, and a load
// or a pooled constant a memory operand, wherever a row has such a form and it means the same. An instruction that
// commutes has its inputs exchanged if that helps. So a rule says only what is computed.
import { Address, classOfRegister, isVirtual, MachineInstruction, type Register } from "@ordo/codegen";
import { type DagNode, isZero, unsupported } from "@ordo/core";
import { GENERAL } from "../description/registers.ts";
import type { Instruction } from "../instructions/index.ts";
import { type Family, InputKind, type X86Opcode } from "../machine/opcodes.ts";
import { addressOf, isFoldableLoad } from "./addresses.ts";
import type { Code } from "./code.ts";
import { type Immediate, type Input, immediateOf, isImmediate } from "./operands.ts";

const isNode = (input: Input): input is DagNode => typeof input !== "number" && (input as DagNode).id !== undefined;

/** The load or constant that could be read from memory in place of `node`, or `null`. */
function inMemory(code: Code, node: DagNode): DagNode | null {
  const value = node.kind === "bitcast" && node.type.kind === "vector" && node.hasOneUse ? node.operand0 : node;
  if (value.kind === "load") return isFoldableLoad(code, value) ? value : null;
  const isPooled = (value.kind === "float" || value.kind === "aggregate") && value.hasOneUse && !isZero(value.constant);
  return isPooled ? value : null;
}

/** How much an input gains by being last, where the immediate or memory operand is. */
function gainOf(code: Code, input: Input): number {
  if (!isNode(input)) return typeof input === "number" ? 0 : 3;
  if (input.kind === "int") return isImmediate(input) ? 2 : 0;
  return input.isConstant() ? 2 : inMemory(code, input) === null ? 0 : 1;
}

function kindOf(code: Code, input: Input): number {
  if (typeof input === "number") {
    const registerClass = isVirtual(input) ? code.function.classOf(input) : classOfRegister(input);
    return registerClass === GENERAL ? InputKind.General : InputKind.Vector;
  }
  if (isNode(input)) return input.type.kind === "int" ? InputKind.General : InputKind.Vector;
  return input instanceof Address ? InputKind.Memory : InputKind.Immediate;
}

/** `kinds` with the input at `index` changed to `kind`. */
const changed = (kinds: number, index: number, kind: number): number =>
  (kinds & ~(InputKind.Mask << (InputKind.Bits * index))) | (kind << (InputKind.Bits * index));

/** The immediate that gives what `node` would in a register, or NaN if the field holds none. */
function immediateFor({ immediateSize, width }: Instruction, node: DagNode): number {
  const value = immediateOf(node);
  // A field as wide as the operation holds all the bits that the operation reads.
  if (8 * immediateSize === width && !Number.isNaN(value)) return (value << (32 - width)) >> (32 - width);
  const fits = immediateSize >= 4 ? isImmediate(node) : node.type.bits <= 8 || (value >= 0 && value < 256);
  return fits ? value : Number.NaN;
}

/** An instruction that reads the low part of a register can read as much of a larger value in memory. */
function readsInPlace({ entry, readsMemoryOnly }: X86Opcode, value: DagNode): boolean {
  if (!readsMemoryOnly || !entry!.isFoldable) return false;
  if (value.kind !== "load") return value.type.kind === "vector" || value.type.bits >= 8 * entry!.memorySize;
  return value.memory.size >= entry!.memorySize && (!entry!.needsAlignedMemory || value.memory.align >= 16);
}

/** The instruction of `family` for `inputs`. Its first register is a fresh one, if it has a result. */
export function instructionFor(code: Code, family: Family, inputs: Input[]): MachineInstruction {
  const last = inputs.length - 1;
  const mayExchange = family.commutes && last === 1 && isNode(inputs[0]);
  if (mayExchange && gainOf(code, inputs[0]) > gainOf(code, inputs[1])) inputs.reverse();
  let kinds = 0;
  for (let i = 0; i <= last; i++) kinds |= kindOf(code, inputs[i]) << (InputKind.Bits * i);

  let immediate: number | bigint = 0;
  let immediateIndex = -1;
  const final = inputs[last];
  if (last >= 0 && isNode(final) && final.kind === "int") {
    const opcode = family.taking(changed(kinds, last, InputKind.Immediate));
    const value = opcode === null ? Number.NaN : immediateFor(opcode.entry!, final);
    if (!Number.isNaN(value)) {
      kinds = changed(kinds, last, InputKind.Immediate);
      immediate = value;
      immediateIndex = last;
    }
  }

  let folded: DagNode | null = null;
  let foldedIndex = last;
  for (; foldedIndex >= 0; foldedIndex--) {
    const input = inputs[foldedIndex];
    folded = isNode(input) ? inMemory(code, input) : null;
    const opcode = folded === null ? null : family.taking(changed(kinds, foldedIndex, InputKind.Memory));
    if (opcode === null || !readsInPlace(opcode, folded!)) continue;
    kinds = changed(kinds, foldedIndex, InputKind.Memory);
    break;
  }

  const opcode = family.taking(kinds);
  if (opcode === null) throw unsupported(`${family.stem} with these operands`, code.function.source);
  const registers: Register[] = opcode.resultSize > 0 ? [-1] : [];
  let address: Address | null = null;
  for (let i = 0; i <= last; i++) {
    const input = inputs[i];
    if (typeof input === "number") registers.push(input);
    else if (i === foldedIndex)
      address = folded!.kind === "load" ? addressOf(code, folded!) : code.pooled(folded!.constant);
    else if (i === immediateIndex) continue;
    else if (isNode(input)) registers.push(code.use(input));
    else if (input instanceof Address) address = input;
    else immediate = (input as Immediate).constant;
  }
  if (opcode.resultSize > 0) registers[0] = code.function.newRegister(opcode.resultClass, opcode.resultSize);
  return new MachineInstruction(opcode, registers, address, immediate);
}
