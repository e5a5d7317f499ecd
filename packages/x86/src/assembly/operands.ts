// Reads the operands of an instruction in AT&T syntax.

import { type ExpressionReader, type Statement, type Sum, toExpression } from "@ordo/assembler";
import { CompileError } from "@ordo/core";
import type { Address } from "../encode/operands.ts";
import { SEGMENT_PREFIXES } from "../encode/operands.ts";
import { HIGH_BYTE, NO_REGISTER, RIP, registerName, vectorName } from "../instructions/index.ts";

/** A general, SSE or x87 register. */
export interface RegisterOperand {
  readonly kind: "r" | "x" | "s";
  readonly number: number;
  /** In bytes. */
  readonly size: number;
}

/** An operand as it was written. A label is an address with neither registers nor a star. */
export type WrittenOperand =
  | RegisterOperand
  | { readonly kind: "i"; readonly value: Sum }
  | { readonly kind: "m"; readonly address: Address; readonly isLabel: boolean; readonly vectorIndexSize: number };

const STACK_POINTER = 4;
const REGISTERS: ReadonlyMap<string, RegisterOperand> = registersByName();

function registersByName(): Map<string, RegisterOperand> {
  const registers = new Map<string, RegisterOperand>([["rip", { kind: "r", number: RIP, size: 8 }]]);
  for (let number = 0; number < 16; number++) {
    for (const size of [1, 2, 4, 8]) registers.set(registerName(number, size), { kind: "r", number, size });
    for (const size of [16, 32]) registers.set(vectorName(number, size), { kind: "x", number, size });
  }
  for (let number = HIGH_BYTE + 4; number < HIGH_BYTE + 8; number++) {
    registers.set(registerName(number, 1), { kind: "r", number, size: 1 });
  }
  return registers;
}

/** Reads a register. Unwind directives may leave out its `%`. */
export function readRegister(statement: Statement): RegisterOperand {
  const name = statement.peek().toLowerCase();
  if (name === "%st") {
    statement.next();
    if (!statement.accept("(")) return { kind: "s", number: 0, size: 10 };
    if (!/^[0-7]$/.test(statement.peek())) throw statement.unexpected("a number from 0 to 7");
    const number = Number(statement.next());
    statement.expect(")");
    return { kind: "s", number, size: 10 };
  }
  const register = REGISTERS.get(name.replace("%", ""));
  if (register === undefined) throw statement.unexpected("a general, SSE, AVX or x87 register");
  statement.next();
  return register;
}

/** Reads one operand. */
export function readOperand(statement: Statement, expressions: ExpressionReader, bits: number): WrittenOperand {
  const isIndirect = statement.accept("*");
  if (statement.accept("$")) return { kind: "i", value: expressions.sum(statement) };
  let segment = "";
  if (statement.peek()[0] === "%") {
    if (statement.peek(1) !== ":") return readRegister(statement);
    segment = statement.peek().slice(1).toLowerCase();
    if (!Object.hasOwn(SEGMENT_PREFIXES, segment)) throw statement.unexpected("a segment");
    statement.next();
    statement.next();
  }
  const hasDisplacement = statement.peek() !== "(" || !/^[%,]/.test(statement.peek(1));
  const { symbol, addend, modifier, minus } = toExpression(
    hasDisplacement ? expressions.sum(statement) : { addend: 0n },
  );
  if (minus !== undefined) throw new CompileError("a displacement that subtracts a label is not supported");
  if (addend >= 2 ** 32 || addend < -(2 ** 31))
    throw new CompileError(`the displacement ${addend} does not fit in 32 bits`);
  const address = { base: NO_REGISTER, index: NO_REGISTER, scale: 1, displacement: addend, segment, symbol, modifier };
  const hasRegisters = statement.accept("(");
  let vectorIndexSize = 0;
  if (hasRegisters) {
    if (statement.peek() !== ",") address.base = readAddressRegister(statement, bits);
    if (statement.accept(",")) {
      const vector = /^%[xy]mm/i.test(statement.peek()) ? readRegister(statement) : undefined;
      vectorIndexSize = vector?.size ?? 0;
      address.index = vector?.number ?? readAddressRegister(statement, bits);
    }
    if (statement.accept(",")) address.scale = expressions.number(statement);
    statement.expect(")");
    checkAddress(address, vectorIndexSize > 0);
  }
  return { kind: "m", address, isLabel: !hasRegisters && !isIndirect && segment === "", vectorIndexSize };
}

function readAddressRegister(statement: Statement, bits: number): number {
  if (statement.peek()[0] !== "%") throw statement.unexpected("a register");
  const { kind, number, size } = readRegister(statement);
  if (kind !== "r" || size * 8 !== bits)
    throw new CompileError(`an address can only use ${bits}-bit general registers`);
  return number;
}

function checkAddress({ base, index, scale }: Address, isIndexedByVector: boolean): void {
  if (![1, 2, 4, 8].includes(scale)) throw new CompileError(`a scale is 1, 2, 4 or 8, not ${scale}`);
  if ((index === STACK_POINTER && !isIndexedByVector) || index === RIP || (base === RIP && index !== NO_REGISTER)) {
    throw new CompileError("the address has an index that cannot be encoded");
  }
}
