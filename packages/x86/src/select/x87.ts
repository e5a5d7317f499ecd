// `x86_fp80`, and the conversions that only the x87 has. Between nodes its stack is empty, and an extended value waits
// in the low ten bytes of an SSE register, so that the allocator needs to know nothing of it. A tree of operations
// without other users is evaluated on the stack in one go.
import { Address } from "@ordo/codegen";
import { constants, type DagNode, isZero, type Type, types } from "@ordo/core";
import { addressOf, isFoldableLoad } from "./addresses.ts";
import type { Code } from "./code.ts";
import { type General, imm, type Vector, working } from "./operands.ts";
import { type Rules, rule } from "./rule.ts";
import { pooledLanes } from "./vectors/operands.ts";

/** Trees are cut here, well before the eight registers run out. */
const DEEPEST_TREE = 4;
/** The rounding field of the control word, set to truncate. */
const ROUND_TOWARD_ZERO = 0xc00;

/** With the left operand in st(1) and the right in st(0), each leaves only the result. */
const BINARY = { fadd: "faddp", fsub: "fsubrp", fmul: "fmulp", fdiv: "fdivrp" } as const;
const UNARY = { fneg: "fchs", fabs: "fabs", sqrt: "fsqrt" } as const;

/** The names of the `target` nodes that convert an `i64` on i386, which is two operands or two results. */
export const FROM_PAIR = "x87-from-pair";
export const TO_PAIR = "x87-to-pair";

const letterOf = ({ bits }: Type) => (bits === 80 ? "t" : bits === 64 ? "l" : "s");
const moveOf = ({ bits }: Type) => (bits === 80 ? "movaps" : bits === 64 ? "movsd" : "movss");

/** Pushes the float of any format that a register holds. */
function pushRegister(code: Code, type: Type, source: Vector): void {
  code.op(moveOf(type), 0, code.scratch(), source);
  code.op(`fld${letterOf(type)}`, 0, code.scratch());
}

/** Pops the top of the stack into a register, rounding it to `type`. */
export function pop(code: Code, type: Type): Vector {
  code.op(`fstp${letterOf(type)}`, 0, code.scratch());
  const result = code.op(moveOf(type), 0, code.scratch());
  code.pin();
  return result;
}

/** Pops the top of the stack, and forgets it. */
export function discardTop(code: Code): void {
  code.emit("fstp", "s", 0, []);
}

function pushInteger(code: Code, x: DagNode): void {
  const isInMemory = isFoldableLoad(code, x);
  if (!isInMemory) code.op("mov", working(x), code.scratch(), code.use(x));
  code.op(x.type.bits === 64 ? "fildll" : "fildl", 0, isInMemory ? addressOf(code, x) : code.scratch());
}

/** The halves are joined in an SSE register, since one load cannot be forwarded from two stores. */
function pushPair(code: Code, node: DagNode): void {
  const [low, high] = node.operands.map((half) => code.use(half));
  code.op("movsd", 0, code.scratch(), code.sse("punpckldq", code.toVector(32, low), code.toVector(32, high)));
  code.op("fildll", 0, code.scratch());
  if (node.immediate === 1) addUnsignedBias(code, high);
}

/** Adds 2^64 to the top of the stack if the sign bit of the word `high` is set. The sum is exact. */
function addUnsignedBias(code: Code, high: General): void {
  const index = code.op("shr", code.wordBits, high, imm(code.wordBits - 1));
  const table = code.op("lea", code.wordBits, code.pooled(constants.int(types.i64, 0x5f80000000000000n)));
  code.op("fadds", 0, Object.assign(new Address(table), { index, scale: 4 }));
}

/** Evaluates `node` itself onto the stack. False if the x87 does not compute it. */
function evaluate(code: Code, node: DagNode, depth: number): boolean {
  const { kind, operand0: x } = node;
  if (kind === "fadd" || kind === "fsub" || kind === "fmul" || kind === "fdiv") {
    push(code, x, depth + 1);
    push(code, node.operand1, depth + 1);
    // An x87 instruction keeps the number of its stack register in place of a condition.
    code.emit(BINARY[kind], "st", 0, []).condition = 1;
  } else if (kind === "fneg" || kind === "fabs" || kind === "sqrt") {
    push(code, x, depth + 1);
    code.op(UNARY[kind], 0);
  } else if (kind === "fpext") push(code, x, depth + 1);
  else if (kind === "sitofp" || kind === "uitofp") {
    pushInteger(code, x);
    if (kind === "uitofp") addUnsignedBias(code, code.use(x));
  } else if (kind === "target" && node.name === FROM_PAIR) pushPair(code, node);
  else return false;
  return true;
}

/** Pushes a float of any format. */
export function push(code: Code, node: DagNode, depth = 0): void {
  const stem = `fld${letterOf(node.type)}` as const;
  if (node.kind === "float" && isZero(node.constant)) code.op("fldz", 0);
  else if (node.kind === "float") code.op(stem, 0, code.pooled(node.constant));
  else if (isFoldableLoad(code, node)) code.op(stem, 0, addressOf(code, node));
  else {
    const isInTree = node.type === types.x86_fp80 && node.hasOneUse && depth < DEEPEST_TREE;
    if (!isInTree || !evaluate(code, node, depth)) pushRegister(code, node.type, code.use(node));
  }
}

/** Loads an `x86_fp80`. The x87 moves that format without looking at it. */
export function loadExtended(code: Code, address: Address): Vector {
  code.op("fldt", 0, address);
  return pop(code, types.x86_fp80);
}

/** Stores an `x86_fp80`. */
export function storeExtended(code: Code, address: Address, value: DagNode): void {
  push(code, value);
  code.op("fstpt", 0, address);
}

/** Sets the flags as `ucomisd` would. */
export function compareOnX87(code: Code, x: DagNode, y: DagNode): void {
  push(code, y, DEEPEST_TREE);
  push(code, x, DEEPEST_TREE);
  code.emit("fucomip", "ts", 0, []).condition = 1;
  discardTop(code);
}

/** The exponent field of the doubles from 2^52 up to 2^53, whose last bit is worth one. */
const EXPONENT_OF_UNITS = 1075;
const FRACTION_BITS = 52;

/** A float or double as a double, with the bits below the binary point cleared. */
function dropFraction(code: Code, x: DagNode): Vector {
  const value = x.type === types.float ? code.sse("cvtss2sd", code.use(x)) : code.use(x);
  const lowLane = (bits: number): Vector => code.sse("movaps", pooledLanes(code, [bits, 0]));
  const exponent = code.sse("psrlq", code.sse("psllq", value, imm(1)), imm(FRACTION_BITS + 1));
  const dropped = code.sse("psubusw", lowLane(EXPONENT_OF_UNITS), exponent);
  // Of a number below one, nothing may stay. A shift by a huge count gives zero.
  const count = code.sse("por", code.sse("pcmpgtd", dropped, lowLane(FRACTION_BITS)), dropped);
  return code.sse("pand", value, code.sse("psllq", lowLane(-1), count));
}

/** Leaves `x` in the scratch memory, as an `i64` that is rounded toward zero. */
function truncateIntoScratch(code: Code, x: DagNode): void {
  if (code.has("sse3")) {
    push(code, x);
    code.op("fisttpll", 0, code.scratch());
  } else if (x.type !== types.x86_fp80) {
    // A whole number converts alike in every rounding mode. Changing the mode can cost a flush of the pipeline.
    pushRegister(code, types.double, dropFraction(code, x));
    code.op("fistpll", 0, code.scratch());
  } else {
    push(code, x);
    code.op("fnstcw", 0, code.scratch(16));
    const control = code.op("or", 32, code.op("movzw", 32, code.scratch(16)), imm(ROUND_TOWARD_ZERO));
    code.op("mov", 16, code.scratch(20), control);
    code.op("fldcw", 0, code.scratch(20));
    code.op("fistpll", 0, code.scratch());
    code.op("fldcw", 0, code.scratch(16));
  }
}

function toInteger(code: Code, { node, x }: { node: DagNode; x: DagNode }): void {
  truncateIntoScratch(code, x);
  code.pin(code.emit("mov", "rm", working(node), [code.defineResult(node, 0)], code.scratch()));
  if (code.needs(node, 1)) code.pin(code.emit("mov", "rm", 32, [code.defineResult(node, 1)], code.scratch(4)));
}

function throughStack(code: Code, x: DagNode, type: Type): Vector {
  push(code, x);
  return pop(code, type);
}

/** What takes or gives an `x86_fp80`, other than loads, stores and choices. */
// biome-ignore format: a rule reads best on one line
export const X87: Rules = { on: ["float", "integer"], rules: {
  "extended-constant": rule("float:f80", (code, { node }) => throughStack(code, node, node.type)),
  "extended-operation": rule("fadd|fsub|fmul|fdiv|fneg|fabs|sqrt|fpext|sitofp|uitofp|target:f80",
    (code, { node }) => (evaluate(code, node, 0) ? pop(code, node.type) : null)),
  "round-extended": rule("fptrunc(x:f80)", (code, { node, x }) => throughStack(code, x, node.type)),
  "extended-to-integer": rule("fptosi(x:f80)", toInteger),
  "float-to-pair": rule("target(x)", (_, { node }) => node.name === TO_PAIR, toInteger),
} };
