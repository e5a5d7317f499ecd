// Assembles inline and module assembly into an object, through the same table and encoder as compiled code.
import { CompileError, escapeBytes, nameToBytes, quoteName } from "@ordo/core";
import { type Address, type Immediate, SEGMENT_PREFIXES } from "../encode/operands.ts";
import { GLOBAL_OFFSET_TABLE, type InstructionWriter } from "../encode/writer.ts";
import { op } from "../instructions/index.ts";
import { Directives } from "./directives.ts";
import { ExpressionReader, isAbsolute, toExpression } from "./expressions.ts";
import { type Match, matchInstruction } from "./mnemonics.ts";
import { readOperand, type WrittenOperand } from "./operands.ts";
import { type Statement, splitStatements } from "./tokens.ts";

const PREFIX = /^(?:lock|rep(?:n?[ez])?|data16|rex64|notrack)$/;
/** These wait for the x87 first, and are otherwise the instruction with an `n` after the `f`. */
const WAITING = /^f(?:stsw|stcw|stenv|init|clex)$/;

/** Assembles `text`, and returns to the section in which it began. */
export function assemble(text: string, writer: InstructionWriter): void {
  const { output, function: fn } = writer.emitter;
  const section = output.current;
  const assembler = new Assembler(writer);
  for (const statement of splitStatements(text)) {
    try {
      assembler.run(statement);
    } catch (error) {
      if (!(error instanceof CompileError)) throw error;
      const where = fn === undefined ? "module assembly" : `the inline assembly of @${quoteName(fn.name)}`;
      const quoted = escapeBytes(nameToBytes(statement.text.replace(/\s+/g, " ").slice(0, 200)));
      throw new CompileError(`${error.message} (in ${where})`, { notes: [`the statement is: ${quoted}`] });
    }
  }
  output.switchTo(section);
}

class Assembler {
  private readonly writer: InstructionWriter;
  private readonly expressions: ExpressionReader;
  private readonly directives: Directives;

  constructor(writer: InstructionWriter) {
    this.writer = writer;
    this.expressions = new ExpressionReader(writer.emitter);
    this.directives = new Directives(writer.emitter, this.expressions);
  }

  run(statement: Statement): void {
    while (statement.peek(1) === ":") this.label(statement);
    if (statement.isAtEnd) return;
    const name = this.expressions.name(statement);
    if (statement.accept("=")) this.directives.assign(name, statement);
    else if (name[0] === ".") this.directives.run(name.toLowerCase(), statement);
    else this.instruction(name.toLowerCase(), statement);
    if (!statement.isAtEnd) throw statement.unexpected("the end of the statement");
  }

  private label(statement: Statement): void {
    const { expressions } = this;
    const { module, output } = this.writer.emitter;
    const isNumeric = /^\d+$/.test(statement.peek());
    const symbol = isNumeric ? expressions.nextNumericLabel(statement.next()) : expressions.symbol(statement);
    statement.expect(":");
    // That the IR declares a name does not export it.
    if (module.getGlobal(symbol.name)?.isDeclaration && !this.directives.exported.has(symbol)) symbol.binding = "local";
    output.label(symbol);
  }

  private instruction(first: string, statement: Statement): void {
    const { writer } = this;
    let name = first;
    while (PREFIX.test(name) || Object.hasOwn(SEGMENT_PREFIXES, name)) {
      if (PREFIX.test(name)) this.write(matchInstruction(name, [], writer.bits));
      else writer.emitter.output.integer(SEGMENT_PREFIXES[name], 1);
      if (statement.isAtEnd) return;
      name = statement.next().toLowerCase();
    }
    if (WAITING.test(name)) {
      writer.emit(op("fwait", 0, ""));
      name = `fn${name.slice(1)}`;
    }
    const operands = statement.list(() => readOperand(statement, this.expressions, writer.bits));
    this.write(matchInstruction(name, operands.reverse(), writer.bits));
  }

  private write({ instruction, operands }: Match): void {
    const registers: number[] = [];
    let address: Address | undefined;
    let immediate: Immediate = 0;
    for (const [index, operand] of operands.entries()) {
      if (operand.kind === "m") address = operand.address;
      else if (operand.kind === "i") immediate = this.immediate(operand, registers[0]);
      else if (operand.kind === instruction.form[index]) registers.push(operand.number);
    }
    if (instruction.form !== "l") {
      this.writer.emit(instruction.opcode, registers[0], registers[1], address, immediate, registers[2], registers[3]);
      return;
    }
    const { symbol, displacement, modifier } = address!;
    if (symbol === undefined || (modifier !== "" && modifier !== "PLT"))
      throw new CompileError("a branch needs a label");
    const target = displacement === 0 ? symbol : this.writer.emitter.newLabel();
    if (target !== symbol) this.writer.emitter.output.equate(target, { symbol, addend: displacement, modifier: "" });
    this.writer.branchTo(
      instruction.opcode,
      target,
      modifier === "PLT" || (this.writer.bits === 64 && !target.isTemporary),
    );
  }

  private immediate({ value }: WrittenOperand & { kind: "i" }, destination: number | undefined): Immediate {
    if (isAbsolute(value)) return value.addend;
    const expression = toExpression(value);
    if (value.symbol?.name !== GLOBAL_OFFSET_TABLE) return expression;
    // This name means the distance to the table from the start of the instruction, which adds it to a register.
    return { ...expression, modifier: "GOTPC", addend: expression.addend + (destination === 0 ? 1 : 2) };
  }
}
