// `x86_fp80`, and the conversions that only the x87 has. Between nodes its stack is empty, and an extended value waits
// in the low ten bytes of an SSE register, so that the allocator needs to know nothing of it. A tree of operations
// without other users is evaluated on the stack in one go.
import { Address, type Register } from "@ordo/codegen";
import { constants, type DagNode, isZero, type Type, types } from "@ordo/core";
import { vectorMove } from "../machine/instructions.ts";
import { addressOf, isFoldableLoad, sourceOf } from "./addresses.ts";
import type { Code } from "./code.ts";
import { pooledLanes } from "./vectors/operands.ts";

/** Trees are cut here, well before the eight registers run out. */
const DEEPEST_TREE = 4;
/** The rounding field of the control word, set to truncate. */
const ROUND_TOWARD_ZERO = 0xc00;

/** With the left operand in st(1) and the right in st(0), each leaves only the result. */
const BINARY_STEMS: Readonly<Record<string, string>> = { fadd: "faddp", fsub: "fsubrp", fmul: "fmulp", fdiv: "fdivrp" };
const UNARY_STEMS: Readonly<Record<string, string>> = { fneg: "fchs", fabs: "fabs", sqrt: "fsqrt" };
const MEMORY_SUFFIXES: Readonly<Record<number, string>> = { 32: "s", 64: "l", 80: "t" };

/** The names of the `target` nodes that convert an `i64` on i386, which is two operands or two results. */
export const FROM_PAIR = "x87-from-pair";
export const TO_PAIR = "x87-to-pair";

function access(code: Code, stem: string, address: Address): void {
  code.emit(stem, "m", 0, [], address);
}

/** Emits an instruction whose operands are st(0) and st(1). */
function onTopTwo(code: Code, stem: string, form: string): void {
  code.emit(stem, form, 0, []).condition = 1;
}

const moveFor = (type: Type): string => vectorMove(type.bits === 80 ? 16 : type.bits / 8);

/** Pushes the float of any format that a register holds. */
function pushRegister(code: Code, type: Type, source: Register): void {
  code.emit(moveFor(type), "mx", 0, [source], code.scratch());
  access(code, `fld${MEMORY_SUFFIXES[type.bits]}`, code.scratch());
}

/** Pops the top of the stack into a register, rounding it to `type`. */
export function popInto(code: Code, type: Type, target: Register): void {
  access(code, `fstp${MEMORY_SUFFIXES[type.bits]}`, code.scratch());
  code.pin(code.emit(moveFor(type), "xm", 0, [target], code.scratch()));
}

/** Pops the top of the stack, and forgets it. */
export function discardTop(code: Code): void {
  code.emit("fstp", "s", 0, []);
}

function pushInteger(code: Code, value: DagNode): void {
  const source = sourceOf(code, value);
  if (typeof source === "number") code.emit("mov", "mr", value.type.bits, [source], code.scratch());
  access(code, value.type.bits === 64 ? "fildll" : "fildl", typeof source === "number" ? code.scratch() : source);
}

/** The halves are joined in an SSE register, since one load cannot be forwarded from two stores. */
function pushPair(code: Code, node: DagNode): void {
  const [low, high] = node.operands.map((half) => code.use(half));
  code.emit("movsd", "mx", 0, [code.sse("punpckldq", code.toVector(32, low), code.toVector(32, high))], code.scratch());
  access(code, "fildll", code.scratch());
  if (node.immediate === 1) addUnsignedBias(code, high, 32);
}

/** Adds 2^64 to the top of the stack if the sign bit of `high` is set. The sum is exact. */
function addUnsignedBias(code: Code, high: Register, width: number): void {
  const sign = code.withImmediate("shr", width, high, width - 1);
  const table = code.pooled(constants.int(types.i64, 0x5f80000000000000n));
  const entry = new Address(code.unary("lea", code.wordBits, table));
  entry.index = sign;
  entry.scale = 4;
  access(code, "fadds", entry);
}

/** Evaluates `node` itself onto the stack. False if the x87 does not compute it. */
function evaluate(code: Code, node: DagNode, depth: number): boolean {
  const { kind } = node;
  if (kind in BINARY_STEMS) {
    push(code, node.operand0, depth + 1);
    push(code, node.operand1, depth + 1);
    onTopTwo(code, BINARY_STEMS[kind], "st");
  } else if (kind in UNARY_STEMS) {
    push(code, node.operand0, depth + 1);
    code.emit(UNARY_STEMS[kind], "", 0, []);
  } else if (kind === "fpext") push(code, node.operand0, depth + 1);
  else if (kind === "sitofp" || kind === "uitofp") {
    pushInteger(code, node.operand0);
    if (kind === "uitofp") addUnsignedBias(code, code.use(node.operand0), 64);
  } else if (kind === "target" && node.name === FROM_PAIR) pushPair(code, node);
  else return false;
  return true;
}

/** Pushes a float of any format. */
export function push(code: Code, node: DagNode, depth = 0): void {
  const stem = `fld${MEMORY_SUFFIXES[node.type.bits]}`;
  if (node.kind === "float" && isZero(node.constant)) code.emit("fldz", "", 0, []);
  else if (node.kind === "float") access(code, stem, code.pooled(node.constant));
  else if (isFoldableLoad(code, node)) access(code, stem, addressOf(code, node));
  else {
    const isInTree = node.type === types.x86_fp80 && node.hasOneUse && depth < DEEPEST_TREE;
    if (!isInTree || !evaluate(code, node, depth)) pushRegister(code, node.type, code.use(node));
  }
}

/** Selects any operation that gives an `x86_fp80`, and its constants. */
export function selectExtended(code: Code, node: DagNode): void {
  if (node.kind === "float") push(code, node);
  else evaluate(code, node, 0);
  popInto(code, node.type, code.define(node));
}

/** Selects `fptrunc` of an `x86_fp80`. */
export function selectExtendedTruncation(code: Code, node: DagNode): void {
  push(code, node.operand0);
  popInto(code, node.type, code.define(node));
}

/** Loads an `x86_fp80`. The x87 moves that format without looking at it. */
export function loadExtended(code: Code, address: Address, target: Register): void {
  access(code, "fldt", address);
  popInto(code, types.x86_fp80, target);
}

/** Stores an `x86_fp80`. */
export function storeExtended(code: Code, address: Address, value: DagNode): void {
  push(code, value);
  access(code, "fstpt", address);
}

/** Sets the flags as `ucomisd` would. */
export function compareOnX87(code: Code, lhs: DagNode, rhs: DagNode): void {
  push(code, rhs, DEEPEST_TREE);
  push(code, lhs, DEEPEST_TREE);
  onTopTwo(code, "fucomip", "ts");
  discardTop(code);
}

/** The exponent field of the doubles from 2^52 up to 2^53, whose last bit is worth one. */
const EXPONENT_OF_UNITS = 1075;
const FRACTION_BITS = 52;

/** A float or double as a double, with the bits below the binary point cleared. */
function dropFraction(code: Code, node: DagNode): Register {
  const value = node.type === types.float ? code.sseUnary("cvtss2sd", code.use(node)) : code.use(node);
  const lowLane = (bits: number): Register => code.sseUnary("movaps", pooledLanes(code, [bits, 0]));
  const exponent = code.sseShift("psrlq", code.sseShift("psllq", value, 1), FRACTION_BITS + 1);
  const dropped = code.sse("psubusw", lowLane(EXPONENT_OF_UNITS), exponent);
  // Of a number below one, nothing may stay. A shift by a huge count gives zero.
  const count = code.sse("por", code.sse("pcmpgtd", dropped, lowLane(FRACTION_BITS)), dropped);
  return code.sse("pand", value, code.sse("psllq", lowLane(-1), count));
}

/** Pops the top of the stack into the scratch memory, as an `i64` that is rounded toward zero. */
function popTruncated(code: Code): void {
  access(code, "fnstcw", code.scratch(16));
  const control = code.withImmediate("or", 32, code.unary("movzw", 32, code.scratch(16)), ROUND_TOWARD_ZERO);
  code.emit("mov", "mr", 16, [control], code.scratch(20));
  access(code, "fldcw", code.scratch(20));
  access(code, "fistpll", code.scratch());
  access(code, "fldcw", code.scratch(16));
}

/** Selects `fptosi` of an `x86_fp80`, and {@link TO_PAIR}. */
export function selectExtendedToInteger(code: Code, node: DagNode): void {
  const source = node.operand0;
  if (source.type === types.x86_fp80) {
    push(code, source);
    popTruncated(code);
  } else {
    // A whole number converts alike in every rounding mode. Changing the mode can cost a flush of the pipeline.
    pushRegister(code, types.double, dropFraction(code, source));
    access(code, "fistpll", code.scratch());
  }
  code.pin(code.emit("mov", "rm", node.type.bits, [code.defineResult(node, 0)], code.scratch()));
  if (code.needs(node, 1)) code.pin(code.emit("mov", "rm", 32, [code.defineResult(node, 1)], code.scratch(4)));
}
