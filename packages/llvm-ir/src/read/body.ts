// Reading a function's body, and verifying it while the places of its instructions are still known. A statement is
// read as a repeat of an earlier one if it can be, and otherwise by the grammar.
import {
  type Attachment,
  attachmentsProblem,
  type Block,
  Builder,
  CompileError,
  DebugRecord,
  holdsFloats,
  type Instruction,
  type IrFault,
  type IrFunction,
  types,
  type Value,
  verifyFunction,
} from "@ordo/core";
import { mayLackFloats } from "../spelling.ts";
import { spell } from "./cursor.ts";
import type { Grammar } from "./grammar.ts";
import { InstructionReader } from "./instruction.ts";
import { Token } from "./lexer.ts";
import type { ParameterName } from "./parameters.ts";
import { RepeatReader } from "./repeats.ts";
import type { Scope } from "./scope.ts";

/** Reads the bodies of a module's functions. */
export class BodyReader {
  private readonly grammar: Grammar;
  /** Most instructions have one attachment at most, and those that have the same share one list. */
  private readonly singleAttachments = new Map<object, readonly Attachment[]>();
  private readonly repeats: RepeatReader;
  /** Where each instruction with attachments begins. A repeat has those of its model, and needs no check. */
  private readonly annotated = new Map<Instruction, number>();
  private scope: Scope = null!;
  private builder: Builder = null!;
  private reader: InstructionReader = null!;
  /** Where each instruction begins, by its id. */
  private starts: number[] = [];
  private records: Map<Instruction, DebugRecord[]> | undefined = undefined;
  private pendingRecords: DebugRecord[] = [];

  constructor(grammar: Grammar) {
    this.grammar = grammar;
    this.repeats = new RepeatReader(grammar);
  }

  /** Reads from the opening brace to past the closing one. The list of the parameters begins at `listStart`. */
  read(fn: IrFunction, parameters: readonly ParameterName[], listStart: number): void {
    const { cursor, values } = this.grammar;
    const { start } = cursor;
    const scope = values.scopeOf(fn);
    this.scope = scope;
    this.starts = new Array(parameters.length).fill(start);
    this.records = undefined;
    values.scope = scope;
    for (let i = 0; i < fn.arguments.length; i++)
      scope.define(parameters[i].key, fn.arguments[i], listStart + parameters[i].offset);
    cursor.expect(Token.OpenBrace);
    this.readBlocks();
    values.scope = undefined;
    scope.requireComplete();
    const fault = verifyFunction(fn, { isFreshlyBuilt: true, nameOf: (subject) => scope.nameOf(subject) });
    if (fault) throw cursor.error(fault.message, this.placeOf(fault) ?? start, ...(fault.note ? [fault.note] : []));
    fn.compactIds();
    if (this.records !== undefined) this.placeRecords(fn, this.records);
  }

  /** Checks the attachments of all the bodies, once the nodes that they name are read. */
  verifyAttachments(): void {
    for (const [instruction, start] of this.annotated) {
      const problem = attachmentsProblem(instruction);
      if (problem !== undefined) throw this.grammar.cursor.error(problem, start);
    }
  }

  private readBlocks(): void {
    const { cursor } = this.grammar;
    const { scope, repeats, starts } = this;
    let block = this.readLabel();
    this.builder = new Builder(block);
    this.reader = new InstructionReader(this.grammar, scope, this.builder);
    for (;;) {
      const { token, start } = cursor;
      const name = token === Token.Local ? cursor.key : undefined;
      const instruction =
        (token === Token.Local || token === Token.Keyword
          ? repeats.read(name === undefined ? start : cursor.end, scope, block)
          : undefined) ?? this.readStatement(block);
      if (instruction === undefined) continue;
      starts[instruction.id] = start;
      if (instruction.type !== types.void) scope.define(name, instruction, start);
      else if (name !== undefined)
        throw cursor.error(`this ${instruction.kind} has no result to name %${spell(name)}`, start);
      if (this.pendingRecords.length > 0) this.attachRecords(instruction);
      if (!instruction.isTerminator()) continue;
      if (cursor.token !== Token.Label && this.acceptEnd()) return;
      block = this.readLabel();
    }
  }

  /** Reads what may follow a block, and returns whether that closes the body. */
  private acceptEnd(): boolean {
    const { cursor } = this.grammar;
    while (cursor.acceptKeyword("uselistorder")) skipUseListOrder(this.grammar);
    if (cursor.accept(Token.CloseBrace)) return true;
    if (cursor.is(Token.End) || cursor.keyword === "define" || cursor.keyword === "declare")
      throw cursor.expected("'}'");
    return false;
  }

  private readLabel(): Block {
    const { cursor } = this.grammar;
    const hasLabel = cursor.token === Token.Label;
    const block = this.scope.defineBlock(hasLabel ? cursor.key : undefined, cursor.start);
    if (hasLabel) cursor.advance();
    return block;
  }

  /** Reads a statement by the grammar. A debug record gives no instruction. */
  private readStatement(block: Block): Instruction | undefined {
    const { cursor, metadata } = this.grammar;
    const { token, start } = cursor;
    if (token === Token.Local) {
      cursor.advance();
      cursor.expect(Token.Equals);
    } else if (token === Token.Keyword) cursor.word.beginsStatement = true;
    else if (token === Token.DebugRecord) {
      const kind = cursor.word.text === "dbg_declare" ? "declare" : cursor.word.text.replace(/^dbg_/, "");
      cursor.advance();
      this.addRecord(
        new DebugRecord(
          kind,
          cursor.list(Token.OpenParen, Token.CloseParen, () => metadata.readRecordOperand()),
        ),
      );
      return undefined;
    } else if (token === Token.Label || token === Token.CloseBrace) {
      const note = "a block does not run into the next; end it with ret, br, switch or unreachable";
      throw cursor.error(`the block ${this.scope.nameOf(block)} has no terminator`, start, note);
    }

    let instruction: Instruction | DebugRecord;
    this.builder.moveTo(block);
    try {
      instruction = this.reader.read();
    } catch (error) {
      throw error instanceof CompileError && error.location === undefined ? cursor.error(error.message, start) : error;
    }
    if (!("id" in instruction)) {
      this.addRecord(instruction);
      return undefined;
    }
    const { kind, type, flags } = instruction;
    if (flags !== 0 && mayLackFloats(kind) && !holdsFloats(type))
      throw cursor.error(`this ${kind} gives ${type}, so it cannot have fast-math flags`, start);
    if (this.reader.tookComma || cursor.accept(Token.Comma)) this.readAttachments(instruction);
    if (instruction.attachments.length > 0) this.annotated.set(instruction, start);
    this.repeats.remember(instruction, this.scope);
    return instruction;
  }

  private attachRecords(instruction: Instruction): void {
    this.records ??= new Map();
    this.records.set(instruction, this.pendingRecords);
    this.pendingRecords = [];
  }

  private addRecord(record: DebugRecord): void {
    this.scope.replacements ??= new Map();
    this.pendingRecords.push(record);
  }

  private readAttachments(instruction: Instruction): void {
    const { cursor, metadata } = this.grammar;
    do {
      const attachment = metadata.readAttachment();
      const { name, node } = attachment;
      if (name === "dbg") instruction.location = node;
      else if (instruction.attachments.length > 0) instruction.setMetadata(name, node);
      else {
        if (this.singleAttachments.get(node)?.[0].name !== name) this.singleAttachments.set(node, [attachment]);
        instruction.attachments = this.singleAttachments.get(node)!;
      }
    } while (cursor.accept(Token.Comma));
  }

  /** A record may mention a value before its definition, and holds the placeholder until now. */
  private placeRecords(fn: IrFunction, all: Map<Instruction, DebugRecord[]>): void {
    const replacements = this.scope.replacements!;
    const resolve = (value: Value): Value => replacements.get(value) ?? value;
    const mayBeEarly = ({ kind, value }: DebugRecord): boolean =>
      kind === "assign" || value === undefined || replacements.has(value);
    for (const [instruction, records] of all) {
      for (const record of records)
        fn.addDebugRecord(mayBeEarly(record) ? record.mapped(resolve) : record, instruction);
    }
  }

  /** Where the faulty operand stands, or else its instruction. */
  private placeOf({ instruction, operand }: IrFault): number | undefined {
    const start = instruction && this.starts[instruction.id];
    if (start === undefined || !operand?.isInstruction()) return start;
    const { cursor } = this.grammar;
    const spelling = this.scope.nameOf(operand);
    cursor.seek(start);
    for (cursor.advance(); !cursor.is(Token.End) && !cursor.is(Token.Label); cursor.advance()) {
      if (cursor.spelling === spelling) return cursor.start;
    }
    return start;
  }
}

/** Skips a `uselistorder` directive from after its keyword. The order of uses has no meaning in Ordo. */
export function skipUseListOrder({ cursor }: Grammar): void {
  while (!cursor.is(Token.End) && !(cursor.accept(Token.Comma) && cursor.is(Token.OpenBrace))) cursor.advance();
  cursor.list(Token.OpenBrace, Token.CloseBrace, () => cursor.readCount());
}
