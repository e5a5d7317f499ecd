// What selection hands to an instruction, and the types that say which of them each instruction of the table takes.
//
// An integer narrower than its register may have anything in the bits above it, so that most narrow operations run
// at 32 bits. An `i1` is exactly 0 or 1 in its low byte.
import type { Address, Register } from "@ordo/codegen";
import { type DagNode, type Type, types } from "@ordo/core";
import type { Common, KindOf, Mnemonic, RowOf, WidthOfRow } from "../instructions/signatures.ts";

/** A general register. */
export type General = Register & { readonly isGeneral: true };
/** An SSE or AVX register. */
export type Vector = Register & { readonly isVector: true };
/** The register of a node, whose type decides its class. */
export type Held = General & Vector;

/** A number in the instruction itself. */
export interface Immediate {
  readonly constant: number | bigint;
}

/** Makes an immediate. */
export const imm = (constant: number | bigint): Immediate => ({ constant });

/** A node becomes an immediate or a memory operand if the instruction has such a form, and otherwise a register. */
export type Input = Register | DagNode | Address | Immediate;

type InputOf<Kind> = Kind extends "r" | "c"
  ? General | DagNode
  : Kind extends "x" | "z"
    ? Vector | DagNode
    : Kind extends "m"
      ? Address
      : Kind extends "i"
        ? Immediate
        : never;

/** A register that is only written is the result, and no input. */
type Slot<Operand> = Operand extends `=${string}`
  ? ("m" extends KindOf<Operand> ? [Address] : never) | (KindOf<Operand> extends "m" ? never : [])
  : [InputOf<KindOf<Operand>>];

type Slots<Operands> = Operands extends ""
  ? []
  : Operands extends `${infer First} ${infer Rest}`
    ? [...Slot<First>, ...Slots<Rest>]
    : Slot<Operands>;

/** Rows that read registers which they do not name are left to `Code.emit`. */
type Named<R> = Exclude<R, readonly [string, string, string, `${string}<${"ax" | "cx" | "dx" | "di"}${string}`]>;
type Call<R> = R extends readonly [string, infer Operands, ...unknown[]] ? [WidthOfRow<R>, ...Slots<Operands>] : never;
type WithoutWidth<Whole> = Whole extends [infer Width, ...infer Rest] ? (Width extends 0 | 256 ? Rest : never) : never;

/** The width and the inputs of an instruction. */
export type Arguments<M extends Mnemonic> = Common<M extends unknown ? [Call<Named<RowOf<M>>>] : never> & unknown[];

/** The inputs of an instruction on vectors or floats. */
export type VectorArguments<M extends Mnemonic> = Common<
  M extends unknown ? [WithoutWidth<Call<Named<RowOf<M>>>>] : never
> &
  unknown[];

/** The register that an instruction leaves its result in. */
export type Output<M extends Mnemonic> = [Extract<RowOf<M>[1], `${"=" | "+"}${"x" | "h" | "e"}${string}`>] extends [
  never,
]
  ? General
  : Vector;

/** The width at which to compute on a value when only its own bits matter. */
export const working = ({ type }: { readonly type: Type }): 32 | 64 => (type.bits === 64 ? 64 : 32);

/** The width of a legal integer, or of a lane. */
export const exact = ({ type }: { readonly type: Type }): 8 | 16 | 32 | 64 =>
  Math.max(type.scalar.bits, 8) as 8 | 16 | 32 | 64;

/** Whether `node` is a constant that an instruction can hold. */
export function isImmediate(node: DagNode): boolean {
  if (node.kind !== "int") return false;
  const { small } = node;
  return small === (small | 0);
}

/** The immediate for a constant node. `true` is 1. */
export function immediateOf(node: DagNode): number {
  return node.type === types.i1 ? node.small & 1 : node.small;
}

/** Each of its users may ask about a node, so the search for an export is cut short. */
const MOST_USES_SEARCHED = 8;

/** Whether `node` is seen to be used by another block. */
export function isExported(node: DagNode): boolean {
  for (let use = node.firstUse, seen = 0; use !== null && seen < MOST_USES_SEARCHED; use = use.next, seen++) {
    if (use.user.kind === "export" || use.user.kind === "br") return true;
  }
  return false;
}
