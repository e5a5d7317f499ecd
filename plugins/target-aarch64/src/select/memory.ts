// Addresses, and the accesses to them. The machine is weakly ordered, so an atomic access says what it orders.
import { Address, NO_REGISTER, PAIR_COMPARE_EXCHANGE, type Reference, type Register } from "@ordo/codegen";
import { type Constant, constants, type DagNode, type Global, types, unsupported } from "@ordo/core";
import { Condition, extensionOf } from "../instructions/fields.ts";
import {
  ATOMIC_UPDATE,
  acquires,
  COMPARE_EXCHANGE,
  DESCRIPTOR_CALL,
  EXCHANGE_PAIR,
  FROM_TABLE,
  INITIAL_EXEC,
  LOCAL_EXEC,
  releases,
} from "../instructions/sequences.ts";
import { loadOf, storeOf } from "../instructions/transfers.ts";
import { type Code, type Rules, rule, width } from "./code.ts";

/** How far from a symbol a relocation is sure to reach. */
const NEAR_OFFSET = 1 << 20;

/** Below this, an offset takes at most one more instruction, or two if it is not aligned. */
const FAR_OFFSET = 1 << 24;

/** The address of a symbol in this program or library. */
export const at = (symbol: Reference, offset = 0): Address =>
  Object.assign(new Address(NO_REGISTER, offset), { symbol });

/** Loads a float or a vector of `bytes` from read-only memory. */
export function loadConstant(code: Code, value: Constant, bytes: number): Register {
  const address = at(code.function.poolConstant(value, bytes));
  address.isInvariant = true;
  return code.load(loadOf(true, bytes), address);
}

/** A missing weak symbol is at address 0, which may be out of reach. */
const isDirect = (global: Global): boolean =>
  global.isDsoLocal && global.threadLocal === "none" && global.kind !== "ifunc" && global.linkage !== "extern_weak";
const isNear = ({ global, immediate }: DagNode): boolean => isDirect(global) && Math.abs(immediate) < NEAR_OFFSET;

function threadLocalAddress(code: Code, global: Global): Register {
  const isInExecutable = !code.function.options.isPositionIndependent || Boolean(global.module.flag("PIE Level"));
  if (global.threadLocal === "localexec" || (isInExecutable && global.isDsoLocal))
    return code.sequence(LOCAL_EXEC, [code.op("thread-pointer", 0, [])], global);
  const offset = code.sequence(
    isInExecutable || global.threadLocal === "initialexec" ? INITIAL_EXEC : DESCRIPTOR_CALL,
    [],
    global,
  );
  return code.op("add", 64, [code.op("thread-pointer", 0, []), offset]);
}

function globalAddress(code: Code, node: DagNode): Register {
  const { global, immediate } = node;
  if (isNear(node)) return code.address(at(global, immediate));
  const base = global.threadLocal === "none" ? code.sequence(FROM_TABLE, [], global) : threadLocalAddress(code, global);
  return immediate === 0 ? base : code.address(new Address(base, immediate));
}

/** Whether the access can hold the low bits of a variable's address, which the linker divides by its size. */
function holdsSymbol(pointer: DagNode, bytes: number): boolean {
  if (pointer.kind !== "global" || !pointer.hasOneUse || !isNear(pointer)) return false;
  const { global, immediate } = pointer;
  return global.kind === "variable" && Math.max(global.align, 1) >= bytes && immediate % bytes === 0;
}

const isScaled = (node: DagNode, bytes: number): boolean => node.kind === "shl" && 2 ** node.operand1.small === bytes;
const isExtended = ({ kind, operand0 }: DagNode): boolean =>
  (kind === "zext" || kind === "sext") && operand0.type.bits === 32;

/** The address for an access to `pointer`, and the extension of its index. */
function matchAddress(code: Code, pointer: DagNode, bytes: number): [Address, number] {
  const inFrame = (slot: DagNode, offset: number): Address =>
    Address.inFrame(code.selection.frameObject(slot.immediate), offset);
  if (pointer.kind === "slot") return [inFrame(pointer, 0), 0];
  if (holdsSymbol(pointer, bytes)) return [at(pointer.global, pointer.immediate), 0];
  if (pointer.kind !== "add") return [new Address(code.use(pointer)), 0];
  let { operand0: base, operand1: index } = pointer;
  // A pointer that takes over from its base can be stepped by the access itself.
  if (base.kind === "register" && Math.abs(index.small) < 256 && code.selection.isNeeded(pointer) && base.hasOneUse)
    return [new Address(code.use(pointer)), 0];
  if (Math.abs(index.small) < FAR_OFFSET)
    return [base.kind === "slot" ? inFrame(base, index.small) : new Address(code.use(base), index.small), 0];
  if (!isScaled(index, bytes) && (isScaled(base, bytes) || isExtended(base))) [base, index] = [index, base];
  // Any other shift is free in the sum, and a sum with many uses is likely to be computed anyway.
  const isOtherShift = (node: DagNode): boolean => node.kind === "shl" && node.hasOneUse && !isScaled(node, bytes);
  if (isOtherShift(base) || isOtherShift(index) || pointer.useCount > 2) return [new Address(code.use(pointer)), 0];
  const address = new Address(code.use(base));
  if (isScaled(index, bytes)) [address.scale, index] = [bytes, index.operand0];
  address.index = code.use(isExtended(index) ? index.operand0 : index);
  return [address, isExtended(index) ? extensionOf(index.kind === "sext", 32) : 0];
}

function load(code: Code, node: DagNode, pointer: DagNode): Register {
  const { size, extension, type } = node.memory;
  const isSigned = extension === "sext" && type !== node.type;
  const plain = loadOf(node.type.kind !== "int", size, isSigned ? width(node) : 0);
  return code.load(node.isSimpleAccess ? plain : plain.pinned, ...matchAddress(code, pointer, size));
}

function store(code: Code, node: DagNode, pointer: DagNode, value: DagNode): void {
  const plain = storeOf(value.type.kind !== "int", node.memory.size);
  const [address, extension] = matchAddress(code, pointer, plain.bytes);
  code.selection.emit(node.isSimpleAccess ? plain : plain.pinned, [code.useOrZero(value)], address).condition =
    extension;
}

function loadAcquiring(code: Code, node: DagNode, pointer: DagNode): Register {
  const bits = 8 * node.memory.size;
  const value = code.op("ldar", bits, [pointer]);
  if (node.type.kind !== "int") return code.op("fmov-in", bits, [value]);
  return node.memory.extension === "sext" && bits < node.type.bits
    ? code.op("sbfm", width(node), [value], bits - 1)
    : value;
}

function storeReleasing(code: Code, node: DagNode, pointer: DagNode, value: DagNode): void {
  const bits = 8 * node.memory.size;
  code.effect("stlr", bits, [value.type.kind === "int" ? value : code.op("fmov-out", bits, [value]), pointer]);
}

function exchangePair(code: Code, node: DagNode): void {
  const { selection } = code;
  const results = [code.result(node, 0, types.i64), code.result(node, 1, types.i64), selection.temporary(types.i32)];
  selection.emit(EXCHANGE_PAIR, [...results, ...node.operands.slice(1).map((operand) => code.use(operand))]);
  if (code.needs(node, 2)) code.assign(selection.define(node.result(2)!), code.op("cset", 32, [], 0, Condition.eq));
}

// biome-ignore format: a rule reads best on one line
/** The rules for addresses and accesses. */
export const MEMORY: Rules = { on: ["any"], rules: {
  "global": rule("global", (code, { node }) => globalAddress(code, node)),
  "library-function": rule("symbol", (code, { node }) => code.sequence(FROM_TABLE, [], { kind: "external", name: node.name })),
  "block-address": rule("blockaddress", (code, { node }) => code.address(at(constants.blockAddress(node.targets[0])))),
  "slot": rule("slot", (code, { node }) => code.address(Address.inFrame(code.selection.frameObject(node.immediate)))),
  "within-slot": rule("add(x@slot, k:number)", (code, { x, k }) => code.address(Address.inFrame(code.selection.frameObject(x.immediate), k.small))),

  "narrow-pointer": rule("atomicrmw|cmpxchg(_:i32)", (code, { node }) => {
    throw unsupported(`an atomic update in address space ${node.memory.addressSpace}`, code.function.source);
  }),
  "load-acquire": rule("load(p)", (_, { node }) => acquires(node.memory), (code, { node, p }) => loadAcquiring(code, node, p)),
  "store-release": rule("store(p, x)", (_, { node }) => releases(node.memory), (code, { node, p, x }) => storeReleasing(code, node, p, x)),
  "load": rule("load(p)", (code, { node, p }) => load(code, node, p)),
  "store": rule("store(p, x)", (code, { node, p, x }) => store(code, node, p, x)),
  "atomic-update": rule("atomicrmw:integer(p, x)", (code, { node, p, x }) => code.sequence(ATOMIC_UPDATE, [p, x], null, node.memory)),
  "compare-and-exchange": rule("cmpxchg(p, x, y)", (code, { node, p, x, y }) => {
    code.assign(code.selection.define(node), code.sequence(COMPARE_EXCHANGE, [p, x, y], null, node.memory));
    if (code.needs(node, 1)) code.assign(code.selection.define(node.result(1)!), code.op("cset", 32, [], 0, Condition.eq));
  }),
  "exchange-pair": rule("targeteffect", (_, { node }) => node.name === PAIR_COMPARE_EXCHANGE, (code, { node }) => exchangePair(code, node)),
  // Its place in the chain already keeps the compiler from moving accesses across it.
  "fence": rule("fence", (code, { node }) => {
    if (!node.memory.isSingleThread) code.effect(node.memory.ordering === "acquire" ? "dmb-loads" : "dmb", 0, []);
  }),
} };
