// Reading a function's body, and verifying it while the places of its instructions are still known.
import {
  type Attachment,
  type Block,
  Builder,
  CompileError,
  type DebugRecord,
  type Instruction,
  type IrFault,
  type IrFunction,
  types,
  type Value,
  verifyFunction,
} from "@ordo/core";
import { type NameKey, spell } from "./cursor.ts";
import type { Grammar } from "./grammar.ts";
import { InstructionReader } from "./instruction.ts";
import { Token } from "./lexer.ts";
import type { Scope } from "./scope.ts";

/** A parameter's name in a function's header, if it has one, and its place. */
export type ParameterName = readonly [NameKey | undefined, number];

/** Reads the bodies of a module's functions. */
export class BodyReader {
  private readonly grammar: Grammar;
  /** Most instructions have one attachment at most, and those that have the same share one list. */
  private readonly singleAttachments = new Map<object, readonly Attachment[]>();
  private scope: Scope = null!;
  /** Where each instruction begins, by its id. */
  private starts: number[] = [];
  private records = new Map<Instruction, DebugRecord[]>();
  private pendingRecords: DebugRecord[] = [];

  constructor(grammar: Grammar) {
    this.grammar = grammar;
  }

  /** Reads from the opening brace to past the closing one. */
  read(fn: IrFunction, parameters: readonly ParameterName[]): void {
    const { cursor, values } = this.grammar;
    const { start } = cursor;
    const scope = values.scopeOf(fn);
    this.scope = scope;
    this.starts = new Array(parameters.length).fill(start);
    this.records = new Map();
    values.scope = scope;
    for (const argument of fn.arguments)
      scope.define(parameters[argument.index][0], argument, parameters[argument.index][1]);
    cursor.expect(Token.OpenBrace);
    this.readBlocks();
    values.scope = undefined;
    scope.requireComplete();
    const fault = verifyFunction(fn, { isFreshlyBuilt: true, nameOf: (subject) => scope.nameOf(subject) });
    if (fault) throw cursor.error(fault.message, this.placeOf(fault) ?? start, ...(fault.note ? [fault.note] : []));
    fn.compactIds();
    if (this.records.size > 0) fn.debugRecords = this.resolvedRecords();
  }

  private readBlocks(): void {
    const { cursor } = this.grammar;
    const builder = new Builder(this.readLabel());
    const reader = new InstructionReader(this.grammar, this.scope, builder);
    for (;;) {
      do this.readStatement(reader, builder);
      while (!builder.block.isTerminated);
      while (cursor.acceptKeyword("uselistorder")) skipUseListOrder(this.grammar);
      if (cursor.accept(Token.CloseBrace)) return;
      if (cursor.is(Token.End) || cursor.keyword === "define" || cursor.keyword === "declare")
        throw cursor.expected("'}'");
      builder.moveTo(this.readLabel());
    }
  }

  private readLabel(): Block {
    const { cursor } = this.grammar;
    const block = this.scope.defineBlock(cursor.is(Token.Label) ? cursor.key : undefined, cursor.start);
    cursor.accept(Token.Label);
    return block;
  }

  private readStatement(reader: InstructionReader, builder: Builder): void {
    const { cursor, metadata } = this.grammar;
    const { start } = cursor;
    let name: NameKey | undefined;
    if (cursor.is(Token.Local)) {
      name = cursor.key;
      cursor.advance();
      cursor.expect(Token.Equals);
    } else if (cursor.is(Token.DebugRecord)) {
      const kind = cursor.word.text.replace(/^dbg_/, "");
      cursor.advance();
      this.addRecord({
        kind,
        operands: cursor.list(Token.OpenParen, Token.CloseParen, () => metadata.readRecordOperand()),
      });
      return;
    } else if (cursor.is(Token.Label) || cursor.is(Token.CloseBrace)) {
      const message = `the block ${this.scope.nameOf(builder.block)} has no terminator`;
      throw cursor.error(
        message,
        start,
        "a block does not run into the next; end it with ret, br, switch or unreachable",
      );
    }

    let instruction: Instruction | DebugRecord;
    try {
      instruction = reader.read();
    } catch (error) {
      throw error instanceof CompileError && error.location === undefined ? cursor.error(error.message, start) : error;
    }
    if (!("id" in instruction)) {
      this.addRecord(instruction);
      return;
    }
    if (reader.tookComma || cursor.accept(Token.Comma)) this.readAttachments(instruction);
    this.starts[instruction.id] = start;
    if (instruction.type !== types.void) this.scope.define(name, instruction, start);
    else if (name !== undefined)
      throw cursor.error(`this ${instruction.kind} has no result to name %${spell(name)}`, start);
    if (this.pendingRecords.length > 0) {
      this.records.set(instruction, this.pendingRecords);
      this.pendingRecords = [];
    }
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
  private resolvedRecords(): Map<Instruction, DebugRecord[]> {
    const { replacements } = this.scope;
    if (!replacements?.size) return this.records;
    const resolve = <T>(operand: T): T =>
      (Array.isArray(operand) ? operand.map(resolve) : (replacements.get(operand as Value) ?? operand)) as T;
    for (const records of this.records.values()) {
      records.forEach(({ kind, operands }, index) => {
        records[index] = { kind, operands: resolve(operands) };
      });
    }
    return this.records;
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
