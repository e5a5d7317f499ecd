// Loads and stores, and operations that update memory in place.
import type { Address, Register } from "@ordo/codegen";
import { type DagNode, type Type, types } from "@ordo/core";
import { addressOf } from "./addresses.ts";
import { countOf, SHIFTS } from "./bits.ts";
import type { Code } from "./code.ts";
import { signExtend, zeroExtend } from "./extensions.ts";
import { exact, imm, working } from "./operands.ts";
import { type Rules, rule } from "./rule.ts";
import { accessOf, isNearOffset } from "./symbols.ts";
import { widthOfVector } from "./vectors/operands.ts";
import { loadExtended, storeExtended } from "./x87.ts";

const moveOf = (type: Type, align: number) => (8 * align >= (widthOfVector(type) || 128) ? "movaps" : "movups");

/** Loads a whole `type`. A narrow integer is extended with zeros. */
export function load(code: Code, type: Type, address: Address, align: number): Register {
  if (type.kind === "int") return type.bits === 64 ? code.op("mov", 64, address) : zeroExtend(code, type.bits, address);
  if (type.kind === "vector") return code.op(moveOf(type, align), widthOfVector(type), address);
  return type === types.x86_fp80
    ? loadExtended(code, address)
    : code.op(type.bits === 64 ? "movsd" : "movss", 0, address);
}

/** Whether `value` is the address of a global that an immediate can hold. */
function isFixedAddress(code: Code, value: DagNode): boolean {
  if (value.kind !== "global" || code.isPositionIndependent) return false;
  return accessOf(code, value.global) === "direct" && isNearOffset(code, value.immediate);
}

/** Stores the low `type` of `value`. */
export function store(code: Code, type: Type, address: Address, align: number, value: DagNode): void {
  const { constant } = value;
  const bits =
    value.kind === "float" && constant.kind === "float" ? BigInt.asIntN(type.bits, constant.bits) : undefined;
  if (type === types.x86_fp80) storeExtended(code, address, value);
  else if (type.kind === "vector") code.op(moveOf(type, align), widthOfVector(type), address, value);
  else if (type.bits === code.wordBits && isFixedAddress(code, value))
    code.emit("mov", "mi", code.wordBits, [], address, value.immediate).target = value.global;
  else if (type.kind === "int") code.op("mov", exact({ type }), address, value);
  else if (bits !== undefined && type.bits <= code.wordBits && bits === BigInt.asIntN(32, bits))
    code.op("mov", working({ type }), address, imm(Number(bits)));
  else code.op(type.bits === 64 ? "movsd" : "movss", 0, address, value);
}

/** Whether the store `node` may do the load `x` of its own address itself, and so update memory in one instruction. */
function updatesInPlace(code: Code, { node: { memory }, x }: { node: DagNode; x: DagNode }): boolean {
  if (memory.type.kind !== "int" || x.memory.type !== memory.type || code.selection.flagsAreLive) return false;
  return x.memory.addressSpace === memory.addressSpace && code.selection.canFoldLoad(x);
}

const storesWhole = ({ memory, operand2 }: DagNode): boolean => memory.type === operand2.type;

function storeLow(code: Code, node: DagNode, x: DagNode): Register | null {
  const { bits } = node.memory.type;
  return bits < 32 ? null : code.op(bits === 64 ? "movsd" : "movss", 0, addressOf(code, node), x);
}

/** An access that is volatile or atomic stays exactly where it is. */
function ordered<Result>(code: Code, node: DagNode, result: Result): Result {
  if (!node.isSimpleAccess) code.pin();
  return result;
}

/** `p` occurs twice where a load and a store have one address. */
// biome-ignore format: a rule reads best on one line
export const MEMORY: Rules = { on: ["any"], rules: {
  "load-sign-extended": rule("load",
    (_, { node }) => node.memory.extension === "sext" && node.memory.type !== node.type,
    (code, { node }) =>
      ordered(code, node, signExtend(code, node.memory.type.bits, working(node), addressOf(code, node)))),
  "load": rule("load",
    (code, { node }) => ordered(code, node, load(code, node.memory.type, addressOf(code, node), node.memory.align))),

  "negate-in-place": rule("store:simple(p, sub:once(0, x@load(p)))", updatesInPlace,
    (code, { node }) => code.op("neg", exact(node.memory), addressOf(code, node))),
  "invert-in-place": rule("store:simple(p, xor:once(x@load(p), -1))", updatesInPlace,
    (code, { node }) => code.op("not", exact(node.memory), addressOf(code, node))),
  "update-in-place": rule("store:simple(p, z@add|sub|and|or|xor:once(x@load(p), y))", updatesInPlace,
    (code, { node, z, y }) => code.op(z.kind, exact(node.memory), addressOf(code, node), y)),
  "shift-in-place": rule("store:simple(p, z@shl|lshr|ashr:once(x@load(p), n))",
    (code, match) => storesWhole(match.node) && updatesInPlace(code, match),
    (code, { node, z, n }) => n.kind === "int"
      ? code.op(SHIFTS[z.kind], exact(n), addressOf(code, node), imm(n.small & (n.type.bits - 1)))
      : code.op(SHIFTS[z.kind], exact(n), addressOf(code, node), countOf(code, n))),

  "store-swapped": rule("store:simple(_, bswap:once:i32|i64(x)) if movbe", (_, { node }) => storesWhole(node),
    (code, { node, x }) => code.op("movbe", working(x), addressOf(code, node), x)),
  "store-bits-of-float": rule("store:simple(_, bitcast(x:float))", (code, { node, x }) => storeLow(code, node, x)),
  "store-high-half": rule("store:simple(_, z@half:once(x))", (_, { z }) => z.immediate === 1,
    (code, { node, x }) => code.op("vextractf128", 256, addressOf(code, node), x, imm(1))),
  "store-low-lane": rule("store:simple(_, extractelement(x, 0))", (code, { node, x }) => storeLow(code, node, x)),
  "store-high-lane": rule("store:simple(_, extractelement(x, 1))", (_, { node }) => node.memory.size === 8,
    (code, { node, x }) => code.op("movhps", 0, addressOf(code, node), x)),

  "store-by-exchange": rule("store(_, x)",
    (_, { node, x }) => node.memory.ordering === "seq_cst" && x.type.kind === "int",
    (code, { node, x }) => {
    const registers = [code.fresh(x.type.bits), code.use(x)];
    code.pin(code.emit("xchg", "mr", exact(node.memory), registers, addressOf(code, node)));
  }),
  "store": rule("store(_, x)", (code, { node, x }) => {
    const { type, align, ordering } = node.memory;
    ordered(code, node, store(code, type, addressOf(code, node), align, x));
    if (ordering === "seq_cst") code.op("mfence", 0);
  }),
} };
