// Chooses the form of an instruction for its inputs, from the table alone. A constant becomes an immediate, and a load
// or a pooled constant a memory operand, wherever a row has such a form and it means the same. An instruction that
// commutes has its inputs exchanged if that helps. So a rule says only what is computed.
import { type Address, classOfRegister, isVirtual, MachineInstruction, type Register } from "@ordo/codegen";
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

function isGeneral(code: Code, register: Register): boolean {
  return (isVirtual(register) ? code.function.classOf(register) : classOfRegister(register)) === GENERAL;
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

/** Whether a node is of a kind that an instruction may take otherwise than in a register. */
const mayFold = ({ kind }: DagNode): boolean =>
  kind === "int" || kind === "load" || kind === "float" || kind === "aggregate" || kind === "bitcast";

/** Puts an immediate and an address in place of the nodes among `inputs` that can be such. Returns their new kinds. */
function fold(code: Code, family: Family, inputs: Input[], plainKinds: number): number {
  const last = inputs.length - 1;
  let kinds = plainKinds;
  for (let i = last; i >= 0; i--) {
    const input = inputs[i];
    if (!isNode(input)) continue;
    const isInteger = input.kind === "int";
    const value = isInteger ? (i === last ? input : null) : inMemory(code, input);
    const wanted = changed(kinds, i, isInteger ? InputKind.Immediate : InputKind.Memory);
    const opcode = value === null ? null : family.taking(wanted);
    if (opcode === null) continue;
    if (isInteger) {
      const constant = immediateFor(opcode.entry!, input);
      if (Number.isNaN(constant)) continue;
      inputs[i] = { constant };
    } else if (!readsInPlace(opcode, value!)) continue;
    else inputs[i] = value!.kind === "load" ? addressOf(code, value!) : code.pooled(value!.constant);
    kinds = wanted;
  }
  return kinds;
}

/** The instruction of `family` for `inputs`. Its first register is a fresh one, if it has a result. */
export function instructionFor(code: Code, family: Family, inputs: Input[]): MachineInstruction {
  const first = inputs[0];
  const mayExchange = family.commutes && inputs.length === 2 && isNode(first) && mayFold(first);
  if (mayExchange && gainOf(code, first) > gainOf(code, inputs[1])) inputs.reverse();
  let kinds = 0;
  let isPlain = true;
  for (let i = 0; i < inputs.length; i++) {
    const input = inputs[i];
    let kind: number;
    if (typeof input === "number") kind = isGeneral(code, input) ? InputKind.General : InputKind.Vector;
    else if (!isNode(input)) kind = "constant" in input ? InputKind.Immediate : InputKind.Memory;
    else {
      kind = input.type.kind === "int" ? InputKind.General : InputKind.Vector;
      isPlain &&= !mayFold(input);
    }
    kinds |= kind << (InputKind.Bits * i);
  }
  if (!isPlain) kinds = fold(code, family, inputs, kinds);

  const opcode = family.taking(kinds);
  if (opcode === null) throw unsupported(`${family.stem} with these operands`, code.function.source);
  const instruction = new MachineInstruction(opcode, opcode.resultSize > 0 ? [-1] : []);
  const { registers } = instruction;
  for (let i = 0; i < inputs.length; i++, kinds >>= InputKind.Bits) {
    const input = inputs[i];
    if ((kinds & InputKind.Mask) === InputKind.Memory) instruction.address = input as Address;
    else if ((kinds & InputKind.Mask) === InputKind.Immediate) instruction.immediate = (input as Immediate).constant;
    else registers.push(typeof input === "number" ? input : code.use(input as DagNode));
  }
  if (opcode.resultSize > 0) registers[0] = code.function.newRegister(opcode.resultClass, opcode.resultSize);
  return instruction;
}
