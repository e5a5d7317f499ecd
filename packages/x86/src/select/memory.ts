// Loads and stores, and operations that update memory in place.
import type { Address, MachineInstruction, Register } from "@ordo/codegen";
import { type DagNode, type Type, types } from "@ordo/core";
import { addressOf } from "./addresses.ts";
import { countOf, SHIFT_STEMS } from "./bits.ts";
import { type Code, immediateOf, isImmediate, workingWidth } from "./code.ts";
import { accessOf, isNearOffset } from "./symbols.ts";
import { loadExtended, storeExtended } from "./x87.ts";

function vectorMoveFor(type: Type, align: number): string {
  if (type.kind === "vector") return align >= 16 ? "movaps" : "movups";
  return type.bits === 64 ? "movsd" : "movss";
}

/** Loads a whole `type` other than `x86_fp80`. A narrow integer is extended with zeros. */
export function emitLoad(
  code: Code,
  type: Type,
  address: Address,
  align: number,
  target: Register,
): MachineInstruction {
  if (type.kind !== "int") return code.emit(vectorMoveFor(type, align), "xm", 0, [target], address);
  const stem = type.bits <= 8 ? "movzb" : type.bits === 16 ? "movzw" : "mov";
  return code.emit(stem, "rm", workingWidth(type), [target], address);
}

/** Selects `load`. */
export function selectLoad(code: Code, node: DagNode): void {
  const { type, extension, align } = node.memory;
  const address = addressOf(code, node);
  const target = code.define(node);
  if (type === types.x86_fp80) {
    loadExtended(code, address, target);
    return;
  }
  const stem = type.bits === 8 ? "movsb" : type.bits === 16 ? "movsw" : "movsl";
  const load =
    extension === "sext" && type !== node.type
      ? code.emit(stem, "rm", workingWidth(node.type), [target], address)
      : emitLoad(code, type, address, align, target);
  if (!node.isSimpleAccess) code.pin(load);
}

function storeInteger(code: Code, width: number, address: Address, value: DagNode): MachineInstruction {
  if (isImmediate(value)) return code.emit("mov", "mi", width, [], address, wrap(immediateOf(value), width));
  const isFixedAddress = value.kind === "global" && !code.isPositionIndependent && width === code.wordBits;
  if (isFixedAddress && accessOf(code, value.global) === "direct" && isNearOffset(code, value.immediate)) {
    const store = code.emit("mov", "mi", width, [], address, value.immediate);
    store.target = value.global;
    return store;
  }
  return code.emit("mov", "mr", width, [code.use(value)], address);
}

/** The low `width` bits of an immediate, read as signed. */
function wrap(immediate: number, width: number): number {
  return width >= 32 ? immediate : (immediate << (32 - width)) >> (32 - width);
}

/** Stores the low `type` of `value`. Returns the instruction, unless it takes several. */
export function emitStore(
  code: Code,
  type: Type,
  address: Address,
  align: number,
  value: DagNode,
): MachineInstruction | null {
  if (type === types.x86_fp80) {
    storeExtended(code, address, value);
    return null;
  }
  if (type.kind === "int") return storeInteger(code, Math.max(type.bits, 8), address, value);
  if (value.kind === "float" && value.constant.kind === "float" && type.bits <= code.wordBits) {
    const bits = Number(BigInt.asIntN(type.bits, value.constant.bits));
    if (bits === (bits | 0)) return code.emit("mov", "mi", type.bits, [], address, bits);
  }
  return code.emit(vectorMoveFor(type, align), "mx", 0, [code.use(value)], address);
}

const UPDATE_STEMS: ReadonlyMap<string, string> = new Map(
  Object.entries({ add: "add", sub: "sub", and: "and", or: "or", xor: "xor", ...SHIFT_STEMS }),
);

function readsWhatIsStored(code: Code, store: DagNode, load: DagNode): boolean {
  if (load.kind !== "load" || load.operand1 !== store.operand1 || load.memory.type !== store.memory.type) return false;
  return load.memory.addressSpace === store.memory.addressSpace && code.selection.canFoldLoad(load);
}

/** Selects a store of an operation on what the same address held, as one instruction. False for any other store. */
function selectUpdate(code: Code, store: DagNode): boolean {
  const operation = store.operand2;
  const stem = UPDATE_STEMS.get(operation.kind);
  const { type } = store.memory;
  if (stem === undefined || type.kind !== "int" || !operation.hasOneUse || code.selection.flagsAreLive) return false;
  const isShift = operation.kind === "shl" || operation.kind === "lshr" || operation.kind === "ashr";
  if (isShift && type !== operation.type) return false;
  const width = type.bits;
  let other = operation.operand1;
  if (!readsWhatIsStored(code, store, operation.operand0)) {
    const isNegation = stem === "sub" && operation.operand0.small === 0;
    if ((!operation.isCommutative && !isNegation) || !readsWhatIsStored(code, store, other)) return false;
    if (isNegation) code.emit("neg", "m", width, [], addressOf(code, store));
    if (isNegation) return true;
    other = operation.operand0;
  }
  const address = addressOf(code, store);
  if (stem === "xor" && other.small === -1) code.emit("not", "m", width, [], address);
  else if (isImmediate(other)) code.emit(stem, "mi", width, [], address, wrap(other.small, isShift ? 8 : width));
  else if (isShift) code.emit(stem, "mc", width, [countOf(code, other, Math.max(width, 32))], address);
  else code.emit(stem, "mr", width, [code.use(other)], address);
  return true;
}

/** Stores a lane of a vector, or the bits of a float, straight from its SSE register. False for any other store. */
function selectLaneStore(code: Code, store: DagNode): boolean {
  const value = store.operand2;
  const { bits } = store.memory.type;
  const isFloatBits = value.kind === "bitcast" && value.operand0.type.kind === "float";
  const lane = value.kind === "extractelement" ? value.operand1.small : isFloatBits ? 0 : -1;
  if (lane === 0 ? bits !== 32 && bits !== 64 : lane !== 1 || bits !== 64) return false;
  const stem = lane === 1 ? "movhps" : bits === 64 ? "movsd" : "movss";
  code.emit(stem, "mx", 0, [code.use(value.operand0)], addressOf(code, store));
  return true;
}

/** Selects `store`. */
export function selectStore(code: Code, node: DagNode): void {
  const { type, align, ordering } = node.memory;
  if (node.isSimpleAccess && (selectUpdate(code, node) || selectLaneStore(code, node))) return;
  const address = addressOf(code, node);
  if (ordering === "seq_cst" && type.kind === "int") {
    code.pin(code.emit("xchg", "mr", type.bits, [code.fresh(type.bits), code.use(node.operand2)], address));
    return;
  }
  const store = emitStore(code, type, address, align, node.operand2);
  if (store !== null && !node.isSimpleAccess) code.pin(store);
  if (ordering === "seq_cst") code.emit("mfence", "", 0, []);
}
