// Moves the parts of arguments and results between their values and their registers. Most need no move, only a
// constraint. The exceptions are `half` and `fp128`, which are integers in the DAG and travel in SSE registers.
import { Address, type Constraint, OpcodeTrait, type Register } from "@ordo/codegen";
import { type AbiPart, type DagNode, types, unsupported } from "@ordo/core";
import { CX, DI, SI, XMM0 } from "../description/registers.ts";
import { fixedDef, fixedUse, pseudo } from "../machine/opcodes.ts";
import { matchAddress } from "../select/addresses.ts";
import type { Code } from "../select/code.ts";
import { zeroExtend } from "../select/extensions.ts";
import { imm, type Vector } from "../select/operands.ts";
import { pick } from "../select/vectors/operands.ts";
import { conventionOf } from "./conventions.ts";
import { ArgumentLayout, ON_X87 } from "./places.ts";

/** The places of arguments under the convention of that name, or an error that names it. */
export function layOutArguments(
  code: Code,
  name: string,
  isVariadic: boolean,
  parts: readonly AbiPart[],
  isLibraryCall = false,
): ArgumentLayout {
  const { source } = code.function;
  const convention = conventionOf(code.set, name, isVariadic);
  if (convention === undefined)
    throw unsupported(`the calling convention ${name}${isVariadic ? " with variable arguments" : ""}`, source);
  const inRegisters = isLibraryCall ? source.module.flag("NumRegisterParameters") : 0;
  return new ArgumentLayout(convention, parts, source.module, inRegisters);
}

/**
 * Refuses floats that the function's features leave no way to pass. That covers arithmetic on them as well, which
 * becomes calls of helpers. `places` are those of the results.
 */
export function requireFloatUnits(
  { set: { features }, function: { source } }: Code,
  parameters: readonly AbiPart[],
  results: readonly AbiPart[],
  places: readonly Register[],
): void {
  if (features.has("soft-float") || (features.has("sse2") && features.has("x87"))) return;
  const floats = [...parameters, ...results].map((part) => part.source.scalar).filter(({ kind }) => kind === "float");
  if (floats.length > 0 && !features.has("sse2"))
    throw unsupported(`using a ${floats[0]} without SSE2 (-mno-sse, -mno-sse2 or -mgeneral-regs-only)`, source);
  if (floats.includes(types.x86_fp80) || places.includes(ON_X87))
    throw unsupported("a float that needs the x87 under -mno-80387", source);
}

/** The register operands of a call or return. */
export class Operands {
  readonly registers: Register[] = [];
  readonly constraints: Constraint[] = [];

  add(register: Register, constraint: Constraint): void {
    this.registers.push(register);
    this.constraints.push(constraint);
  }

  /** Adds a use for each part that has a register. The parts' values are the operands of `node` from `first` on. */
  addUses(code: Code, node: DagNode, first: number, places: readonly Register[]): void {
    for (let i = 0; i < places.length; i++) {
      if (places[i] < 0) continue;
      const value = node.operand(first + i);
      let register: Vector = code.use(value);
      if (places[i] >= XMM0 && value.type.kind === "int") {
        register = code.toVector(value.type.bits, register);
        for (let lane = 1; places[i + 1] === places[i]; lane++) {
          const piece = code.use(node.operand(first + ++i));
          register =
            value.type.bits === 16
              ? code.sse("pinsrw", register, piece, imm(lane))
              : code.sse("punpcklqdq", register, code.toVector(64, piece));
        }
      }
      this.add(register, fixedUse(places[i]));
    }
  }
}

/**
 * Calls `receive` with a virtual register for each place that is a register, and returns what must run once they are
 * all set, if anything must. `targets` are the registers of the parts.
 */
export function receiveParts(
  code: Code,
  parts: readonly AbiPart[],
  places: readonly Register[],
  targets: readonly Register[],
  receive: (virtual: Register, physical: Register) => void,
): (() => void)[] {
  const unpacking: (() => void)[] = [];
  for (let i = 0; i < parts.length; i++) {
    const { type } = parts[i];
    if (places[i] < 0) continue;
    if (places[i] < XMM0 || type.kind !== "int") {
      receive(targets[i], places[i]);
      continue;
    }
    const whole = code.freshVector();
    const low = targets[i];
    receive(whole, places[i]);
    unpacking.push(() => code.assign(low, code.fromVector(type.bits, whole)));
    for (let lane = 1; places[i + 1] === places[i]; lane++) {
      const piece = targets[++i];
      unpacking.push(() =>
        code.assign(
          piece,
          type.bits === 16
            ? code.sse("pextrw", whole, imm(lane))
            : code.fromVector(64, code.sse("pshufd", whole, pick(2, 3, 2, 3))),
        ),
      );
    }
  }
  return unpacking;
}

const LARGEST_UNROLLED_COPY = 256;

const REPEATED_COPY = pseudo(
  "repeated-copy",
  OpcodeTrait.SideEffects | OpcodeTrait.Loads | OpcodeTrait.Stores,
  [fixedDef(DI), fixedDef(SI), fixedDef(CX), fixedUse(DI), fixedUse(SI), fixedUse(CX)],
  (code) => {
    code.emit("rep", "", 0);
    code.emit("movs", "", 8);
  },
);

/** Copies a `byval` argument. A long copy needs its whole address in a register, with no segment left to add. */
export function copyArgument(code: Code, target: Address, pointer: DagNode, size: number): void {
  const source = size > LARGEST_UNROLLED_COPY ? new Address(code.use(pointer)) : matchAddress(code, pointer);
  copyBytes(code, target, source, size);
}

/** Copies `size` bytes without a call. The last piece may overlap the one before. */
export function copyBytes(code: Code, target: Address, source: Address, size: number): void {
  const { wordBits } = code;
  if (size > LARGEST_UNROLLED_COPY) {
    const uses = [code.op("lea", wordBits, target), code.op("lea", wordBits, source), code.integer(wordBits, size)];
    code.append(REPEATED_COPY, [...uses.map(() => code.fresh(wordBits)), ...uses]);
    return;
  }
  const { lendsVectors } = code.set.features;
  const piece = Math.min(lendsVectors ? 16 : wordBits / 8, 2 ** (31 - Math.clz32(size)));
  for (let done = 0; done < size; done += piece) {
    const offset = Math.min(done, size - piece);
    if (piece >= 8 && lendsVectors) {
      const stem = piece === 16 ? "movups" : "movsd";
      code.sse(stem, target.clone(offset), code.sse(stem, source.clone(offset)));
    } else {
      const from = source.clone(offset);
      const bytes = piece === 8 ? code.op("mov", 64, from) : zeroExtend(code, piece * 8, from);
      code.op("mov", (piece * 8) as 8 | 16 | 32 | 64, target.clone(offset), bytes);
    }
  }
}
