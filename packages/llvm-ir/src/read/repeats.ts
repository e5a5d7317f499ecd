// Reading a statement by copying the instruction of an earlier one with the same outline.
//
// The grammar and the typing rules see only the outline and the types of what fills its holes, so the copy is right
// once each hole has the type that it had before. An instruction becomes a model only if its holes and its local
// operands and blocks match one to one. Whatever is in doubt is left to the grammar, which also words the errors.
import type { Block, Instruction, PhiInstruction, Value } from "@ordo/core";
import type { Cursor } from "./cursor.ts";
import type { Grammar } from "./grammar.ts";
import { Token } from "./lexer.ts";
import { Outlines } from "./outline.ts";
import type { Scope } from "./scope.ts";
import type { Word } from "./words.ts";

/** An instruction to copy. */
interface Model {
  readonly instruction: Instruction;
  /** For each hole, the index of the operand that it gives, or the complement of the index of the block. */
  readonly places: readonly number[];
  /** The operands and blocks of the latest copy. */
  readonly operands: Value[];
  readonly blocks: Block[];
  readonly operandAt: (operand: Value, index: number) => Value;
}

/** The one position of `item` in `list`; -1 if it has none, and -2 if it has several. */
function onlyIndexOf<T>(list: readonly T[], item: T | undefined): number {
  const index = item === undefined ? -1 : list.indexOf(item);
  return index < 0 || list.lastIndexOf(item!) === index ? index : -2;
}

/** Reads the statements that repeat earlier ones. */
export class RepeatReader {
  private readonly grammar: Grammar;
  private readonly cursor: Cursor;
  private readonly outlines: Outlines<Model>;
  /** Whether the current statement has an outline that has no model yet. */
  private isNew = false;
  private inlineNodeCount = 0;

  constructor(grammar: Grammar) {
    this.grammar = grammar;
    this.cursor = grammar.cursor;
    this.outlines = new Outlines(grammar.cursor.source.bytes, grammar.cursor.words);
  }

  /** Appends the statement whose text after its name begins at `start`, or leaves the cursor where it is. */
  read(start: number, scope: Scope, block: Block): Instruction | undefined {
    const { outlines, cursor } = this;
    const hasOutline = outlines.take(start);
    const model = hasOutline ? outlines.get() : undefined;
    this.isNew = hasOutline && model === undefined;
    if (model === undefined) {
      this.inlineNodeCount = this.grammar.metadata.inlineNodeCount;
      return undefined;
    }
    const { instruction, places, operands, blocks } = model;
    const { kind } = instruction;
    if (kind === "ret" && instruction.function.functionType.result !== scope.fn.functionType.result) return undefined;
    if (kind === "phi" && block.last !== null && block.last.kind !== "phi") return undefined;
    const { keys, starts } = outlines;
    for (let hole = 0; hole < places.length; hole++) {
      const place = places[hole];
      if (place < 0) blocks[~place] = scope.useBlock(keys[hole], starts[hole]);
      else if (!outlines.isGlobal(hole)) operands[place] = scope.use(keys[hole], operands[place].type, starts[hole]);
      else {
        const { global } = keys[hole] as Word;
        if (global === undefined || global.type !== operands[place].type) return undefined;
        operands[place] = global;
      }
    }
    const resume = cursor.start;
    cursor.seek(outlines.end);
    if (!this.isPastStatement()) {
      cursor.seek(resume);
      return undefined;
    }

    const copy: Instruction = instruction.clone(model.operandAt);
    copy.name = "";
    if (outlines.location >= 0) copy.location = this.grammar.metadata.use(outlines.location, outlines.locationStart);
    for (let i = 0; i < blocks.length; i++) {
      if (kind === "phi") (copy as PhiInstruction).setIncomingBlock(i, blocks[i]);
      else copy.setSuccessor(i, blocks[i]);
    }
    copy.moveToEnd(block);
    return copy;
  }

  /** Line breaks mean nothing in the IR, so only the next token shows that a statement has ended. */
  private isPastStatement(): boolean {
    const { token } = this.cursor;
    if (token === Token.Keyword) return this.cursor.word.beginsStatement;
    return token === Token.Local || token === Token.Label || token === Token.CloseBrace || token === Token.DebugRecord;
  }

  /** Makes a model of the statement that `read` has declined and the grammar has just read, if it can be one. */
  remember(instruction: Instruction, scope: Scope): void {
    const { outlines, cursor } = this;
    const { metadata } = this.grammar;
    if (!this.isNew || cursor.skipSpace(outlines.end) !== cursor.start) return;
    // A node that is written in place is a new one each time.
    if (metadata.inlineNodeCount !== this.inlineNodeCount) return;
    if (outlines.location >= 0 && instruction.location !== metadata.use(outlines.location, 0)) return;
    const { operands } = instruction;
    const blocks = (instruction.kind === "phi" ? instruction.incomingBlocks : instruction.successors).slice();
    let unmatched = blocks.length;
    for (let i = 0; i < operands.length; i++) if (!operands[i].isConstant()) unmatched++;
    const places: number[] = [];
    for (let hole = 0; hole < outlines.holeCount; hole++) {
      const key = outlines.keys[hole];
      const isGlobal = outlines.isGlobal(hole);
      const operand = onlyIndexOf(operands, isGlobal ? (key as Word).global : scope.find(key));
      const block = isGlobal ? -1 : onlyIndexOf(blocks, scope.findBlock(key));
      if (Math.min(operand, block) !== -1 || operand === block) return;
      const place = operand >= 0 ? operand : ~block;
      if (places.includes(place)) return;
      places.push(place);
      if (!isGlobal) unmatched--;
    }
    if (unmatched === 0) outlines.set({ instruction, places, operands, blocks, operandAt: (_, i) => operands[i] });
  }
}
