// Reads instructions in AT&T syntax, through the same table and encoder as compiled code.
import {
  type ExpressionReader,
  type InstructionParser,
  isAbsolute,
  type ObjectOutput,
  type Statement,
  toExpression,
} from "@ordo/assembler";
import { CompileError } from "@ordo/core";
import { Encoder } from "../encode/encoder.ts";
import { type Address, type Immediate, SEGMENT_PREFIXES } from "../encode/operands.ts";
import { GLOBAL_OFFSET_TABLE } from "../encode/writer.ts";
import { dwarfNumber, op, RIP } from "../instructions/index.ts";
import { type Match, matchInstruction } from "./mnemonics.ts";
import { readOperand, readRegister, type WrittenOperand } from "./operands.ts";

const PREFIX = /^(?:lock|rep(?:n?[ez])?|data16|rex64|notrack)$/;
/** These wait for the x87 first, and are otherwise the instruction with an `n` after the `f`. */
const WAITING = /^f(?:stsw|stcw|stenv|init|clex)$/;
/** The number of the first SSE register in unwind tables. */
const FIRST_VECTOR = { 32: 21, 64: 17 };

/** The x86 part of reading assembly. */
export class X86Parser implements InstructionParser {
  readonly comment = "#";
  readonly synonyms = { ".word": ".short", ".value": ".short", ".align": ".balign" };
  private readonly writer: Encoder;
  private readonly expressions: ExpressionReader;

  constructor(output: ObjectOutput, expressions: ExpressionReader) {
    this.writer = new Encoder(output);
    this.expressions = expressions;
  }

  parse(first: string, statement: Statement): boolean {
    const { writer } = this;
    if (first === ".att_syntax") statement.accept("prefix");
    if (first[0] === ".") return first === ".att_syntax" || first === `.code${writer.bits}`;
    let name = first;
    while (PREFIX.test(name) || Object.hasOwn(SEGMENT_PREFIXES, name)) {
      if (PREFIX.test(name)) this.write(matchInstruction(name, [], writer.bits));
      else writer.output.integer(SEGMENT_PREFIXES[name], 1);
      if (statement.isAtEnd) return true;
      name = statement.next().toLowerCase();
    }
    if (WAITING.test(name)) {
      writer.emit(op("fwait", 0, ""));
      name = `fn${name.slice(1)}`;
    }
    const operands = statement.list(() => readOperand(statement, this.expressions, writer.bits));
    this.write(matchInstruction(name, operands.reverse(), writer.bits));
    return true;
  }

  frameRegister(statement: Statement): number | undefined {
    const { bits, output } = this.writer;
    const { returnAddressRegister } = output.machine.unwind;
    if (statement.accept("%eip")) return returnAddressRegister;
    if (!/^%?[a-z]+\d*$/i.test(statement.peek()) || output.hasSymbol(statement.peek())) return undefined;
    const { kind, number, size } = readRegister(statement);
    if (kind === "x") return FIRST_VECTOR[bits] + number;
    if (kind !== "r" || size * 8 !== bits) throw new CompileError("unwind directives take whole registers");
    return number === RIP ? returnAddressRegister : dwarfNumber(number, bits);
  }

  private write({ instruction, operands }: Match): void {
    const { writer } = this;
    const registers: number[] = [];
    let address: Address | undefined;
    let immediate: Immediate = 0;
    for (const [index, operand] of operands.entries()) {
      if (operand.kind === "m") address = operand.address;
      else if (operand.kind === "i") immediate = this.immediate(operand, registers[0]);
      else if (operand.kind === instruction.form[index]) registers.push(operand.number);
    }
    if (instruction.form !== "l") {
      writer.emit(instruction.opcode, registers[0], registers[1], address, immediate, registers[2], registers[3]);
      return;
    }
    const { symbol, displacement, modifier } = address!;
    if (symbol === undefined || (modifier !== "" && modifier !== "PLT"))
      throw new CompileError("a branch needs a label");
    const target = displacement === 0 ? symbol : writer.output.newLabel();
    if (target !== symbol) writer.output.equate(target, { symbol, addend: displacement, modifier: "" });
    writer.branchTo(instruction.opcode, target, modifier === "PLT" || (writer.bits === 64 && !target.isTemporary));
  }

  private immediate({ value }: WrittenOperand & { kind: "i" }, destination: number | undefined): Immediate {
    if (isAbsolute(value)) return value.addend;
    const expression = toExpression(value);
    if (value.symbol?.name !== GLOBAL_OFFSET_TABLE) return expression;
    // This name means the distance to the table from the start of the instruction, which adds it to a register.
    return { ...expression, modifier: "GOTPC", addend: expression.addend + (destination === 0 ? 1 : 2) };
  }
}
