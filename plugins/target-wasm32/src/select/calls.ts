// Calls. A module is valid only if each direct call has the very signature of its callee, which C does not promise, so
// one that differs is fitted to it: arguments are dropped or made up, and a call that cannot be fitted traps.
import { alignUp } from "@ordo/assembler";
import type { DagNode } from "@ordo/core";
import { signatureOfParts } from "../abi.ts";
import { CONST, DROP, GET, op, type Signature, valueTypeOf } from "../instructions.ts";
import { emitAccess, pushInFrame } from "./memory.ts";
import type { Selector } from "./selector.ts";

/** A longer `byval` argument is copied as a block. */
const MAX_COPIED_BY_WORDS = 64;

/** Leaves an argument. */
type Argument = () => void;

/** Makes the copy of a `byval` argument, and returns its offset in the frame. */
function copyToFrame(selector: Selector, source: DagNode, size: number, align: number): number {
  const start = selector.frame.reserve(size, align);
  if (size > MAX_COPIED_BY_WORDS) {
    const hasInstruction = selector.features.has("bulk-memory-opt");
    pushInFrame(selector, start);
    selector.push(source);
    selector.emit(CONST, size);
    selector.emit(op(hasInstruction ? "memory.copy" : "call")).symbol = hasInstruction
      ? undefined
      : selector.symbols.helper("memcpy");
    if (!hasInstruction) selector.emit(DROP);
    return start;
  }
  for (let offset = 0; offset < size; ) {
    const width = size - offset >= 8 ? 8 : size - offset >= 4 ? 4 : 1;
    selector.emit(GET, selector.frame.base);
    selector.push(source);
    emitAccess(selector, width === 1 ? "i32.load8_u" : `i${8 * width}.load`, { offset }, 1, width);
    emitAccess(selector, width === 1 ? "i32.store8" : `i${8 * width}.store`, { offset: start + offset }, align, width);
    offset += width;
  }
  return start;
}

/** Writes what the call keeps in the frame, and returns what leaves each parameter. */
function prepareArguments(selector: Selector, node: DagNode): Argument[] {
  const { arguments: parts, isVariadic } = node.call;
  const values = node.operands.slice(2);
  if (parts.some(({ role }) => role === "byval")) selector.follow(node);
  const all = parts.map(({ role, byValueSize, align }, i): Argument => {
    if (role !== "byval") return () => selector.push(values[i]);
    const offset = copyToFrame(selector, values[i], byValueSize, align);
    return () => pushInFrame(selector, offset);
  });
  const named = all.filter((_, i) => !parts[i].isVariadic);
  if (!isVariadic) return named;
  if (named.length === all.length) return [...named, () => selector.emit(CONST, 0)];
  let [size, most] = [0, 4];
  const places = parts.slice(named.length).map(({ type, index, align, role }) => {
    const width = type.kind === "vector" ? 16 : type.bits / 8;
    const wanted = index === 0 && role !== "byval" ? Math.max(align, width) : width;
    most = Math.max(most, wanted);
    size = alignUp(size, wanted) + width;
    return { type, width, offset: size - width };
  });
  const start = selector.frame.reserve(size, most);
  for (const [i, { type, width, offset }] of places.entries()) {
    selector.emit(GET, selector.frame.base);
    all[named.length + i]();
    emitAccess(selector, `${valueTypeOf(type)}.store`, { offset: start + offset }, width, width);
  }
  return [...named, () => pushInFrame(selector, start)];
}

/** `memcpy`, `memmove` and `memset` as one instruction. That checks its addresses even for no bytes, as C does not. */
function selectBlockMemory(selector: Selector, node: DagNode): void {
  const [, { name }, ...operands] = node.operands;
  const mayBeEmpty = !(operands[2].small > 0);
  if (mayBeEmpty) {
    for (const operand of operands) selector.finish(operand);
    selector.follow(node);
    selector.apply("if", operands[2]);
  }
  for (const operand of operands) selector.push(operand);
  selector.follow(node);
  selector.emit(op(name === "memset" ? "memory.fill" : "memory.copy"));
  if (mayBeEmpty) selector.emit(op("end"));
}

const differ = (a: readonly string[], b: readonly string[]): boolean =>
  a.some((type, i) => i < b.length && type !== b[i]);

/** Writes a `call` or `tailcall`. */
export function selectCall(selector: Selector, node: DagNode): void {
  const { call, operand1: callee } = node;
  const { symbols, fn } = selector;
  if (call.instruction?.hasAttribute("returns_twice")) throw selector.refuse("setjmp");
  if (
    callee.kind === "symbol" &&
    /^mem(?:cpy|move|set)$/.test(callee.name) &&
    selector.features.has("bulk-memory-opt")
  ) {
    selectBlockMemory(selector, node);
    return;
  }
  const written = signatureOfParts(call.arguments, call.results, call.isVariadic);
  const symbol = symbols.callee(callee, written);
  const actual: Signature = symbol === undefined ? written : symbols.signatureOf(symbol)!;
  const isTail = node.kind === "tailcall";
  selector.frame.makesCalls = true;
  if (differ(written.parameters, actual.parameters) || differ(written.results, actual.results)) {
    selector.follow(node);
    selector.emit(op("unreachable"));
    return;
  }
  const args = prepareArguments(selector, node);
  for (const [i, type] of actual.parameters.entries()) {
    if (i < args.length) args[i]();
    else selector.pushZero(type);
  }
  if (symbol === undefined) selector.push(callee);
  selector.follow(node);
  const wanted = isTail ? fn.signature.results : written.results;
  const jumps = isTail && String(wanted) === String(actual.results);
  const instruction = selector.emit(op(`${jumps ? "return_" : ""}call${symbol === undefined ? "_indirect" : ""}`));
  instruction.symbol = symbol;
  instruction.detail = actual;
  if (actual.results.length > wanted.length) selector.emit(DROP);
  else if (actual.results.length < wanted.length) selector.pushZero(wanted[0]);
  if (isTail && !jumps) selector.emit(op("return"));
}
