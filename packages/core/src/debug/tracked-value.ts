// How a debug record refers to a value without using it. The reference follows the value when that is replaced, and
// when it is erased, becomes a little arithmetic on its operand if there is such.
import { decomposeGep } from "../ir/address.ts";
import { constantParts } from "../ir/constant.ts";
import type { IrFunction } from "../ir/function.ts";
import type { Instruction } from "../ir/instruction-kinds.ts";
import type { Value } from "../ir/value.ts";
import type { DebugOperation } from "./record.ts";

const MAX_OPERATIONS = 48;

/** The low bits of these results depend only on the low bits of the operands, so they serve at any width. */
// biome-ignore format: a table
const ARITHMETIC: ReadonlyMap<string, string> = new Map(Object.entries({
  add: "DW_OP_plus", sub: "DW_OP_minus", mul: "DW_OP_mul", and: "DW_OP_and", or: "DW_OP_or", xor: "DW_OP_xor", shl: "DW_OP_shl",
}));

/** `operations` applied to `source`, which is a value, another of these, or nothing if the value is lost. */
export class TrackedValue {
  source: Value | TrackedValue | undefined;
  operations: readonly DebugOperation[] = [];

  constructor(value: Value) {
    this.source = value;
  }

  /** The value that `operations` then apply to, if `owner` still has it. Each link on the way is shortened. */
  resolve(owner: IrFunction): Value | undefined {
    if (this.source instanceof TrackedValue) this.shorten();
    const value = this.source as Value | undefined;
    return value !== undefined && exists(value, owner) ? value : undefined;
  }

  private shorten(): void {
    const chain: TrackedValue[] = [this];
    for (let link = this.source; link instanceof TrackedValue; link = link.source) chain.push(link);
    for (let i = chain.length - 2; i >= 0; i--) {
      const { source, operations } = chain[i + 1];
      const isTooLong = operations.length + chain[i].operations.length > MAX_OPERATIONS;
      chain[i].operations = isTooLong ? [] : operations.concat(chain[i].operations);
      chain[i].source = isTooLong ? undefined : source;
    }
  }
}

function exists(value: Value, owner: IrFunction): boolean {
  if (value.isInstruction()) return value.isAttached;
  if (value.kind === "argument") return value.function === owner;
  if (value.isGlobal()) return owner.module.contains(value);
  return value.kind !== "blockaddress" && constantParts(value).every((part) => exists(part, owner));
}

/** What makes the result of an instruction from its first operand, if a debugger can do that. */
export function debugOperationsOf(instruction: Instruction): DebugOperation[] | undefined {
  const { kind, type } = instruction;
  if (!instruction.isPure || (type.kind !== "int" && type.kind !== "pointer")) return undefined;
  const layout = instruction.function.module.dataLayout;
  const source = instruction.operand(0).type;
  if (source.kind !== "int" && source.kind !== "pointer") return undefined;
  const [from, to] = [layout.bitsOf(source), layout.bitsOf(type)];
  if (from > 64 || to > 64) return undefined;
  if (instruction.kind === "getelementptr") {
    const { offset, terms } = decomposeGep(instruction, layout);
    if (terms.length > 0) return undefined;
    return offset < 0 ? ["DW_OP_constu", BigInt(-offset), "DW_OP_minus"] : ["DW_OP_plus_uconst", BigInt(offset)];
  }
  if (instruction.isCast() && kind !== "addrspacecast") {
    const sign = kind === "sext" ? "DW_ATE_signed" : "DW_ATE_unsigned";
    return from === to ? [] : ["DW_OP_LLVM_convert", BigInt(from), sign, "DW_OP_LLVM_convert", BigInt(to), sign];
  }
  const operand = ARITHMETIC.has(kind) && from % 8 === 0 ? instruction.operand(1) : undefined;
  return operand?.kind === "int" ? ["DW_OP_constu", operand.value, ARITHMETIC.get(kind)!] : undefined;
}
