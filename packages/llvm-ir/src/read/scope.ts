// The names of one function: its values and its blocks. A value that is used before its definition stands as a
// placeholder until then; a block is simply made early, and moved into place at its label.
import { Argument, type Block, type IrFunction, type LocalValue, quoteName, type Type, type Value } from "@ordo/core";
import { type Cursor, type NameKey, spell } from "./cursor.ts";
import type { Word } from "./words.ts";

/** The names of one function. */
export class Scope {
  readonly fn: IrFunction;
  private readonly cursor: Cursor;
  private readonly numbered: (Value | undefined)[] = [];
  private readonly numberedBlocks: (Block | undefined)[] = [];
  private namedBlocks: Map<Word, Block> | undefined = undefined;
  /** The placeholders, with the name and the place of their first use. */
  private awaited: Map<Value, readonly [NameKey, number]> | undefined = undefined;
  /** By block id, the name of a block, and the place of its first use or else -1 once it is defined. */
  private readonly blockKeys: NameKey[] = [];
  private readonly blockUses: number[] = [];
  private awaitedBlockCount = 0;
  private lastDefined: Block | undefined = undefined;
  /** New blocks stand before this one, which in nested code is mostly where their labels then put them. */
  private firstAwaited: Block | null = null;
  private nextNumber = 0;

  constructor(cursor: Cursor, fn: IrFunction) {
    this.cursor = cursor;
    this.fn = fn;
  }

  find(key: NameKey): Value | undefined {
    if (typeof key === "number") return key < this.numbered.length ? this.numbered[key] : undefined;
    return key.localOwner === this.fn.id ? key.local : undefined;
  }

  private bind(key: NameKey, value: Value): void {
    if (typeof key === "number") this.numbered[key] = value;
    else {
      key.local = value;
      key.localOwner = this.fn.id;
    }
  }

  /** The value of that name, which is used at `start`. */
  use(key: NameKey, type: Type, start: number): Value {
    let value = this.find(key);
    if (value === undefined) {
      value = new Argument(this.fn, type);
      this.bind(key, value);
      this.awaited ??= new Map();
      this.awaited.set(value, [key, start]);
    } else if (value.type !== type) {
      throw this.cursor.error(`%${spell(key)} has type ${value.type}, but ${type} is needed here`, start);
    }
    return value;
  }

  findBlock(key: NameKey): Block | undefined {
    if (typeof key !== "number") return this.namedBlocks?.get(key);
    return key < this.numberedBlocks.length ? this.numberedBlocks[key] : undefined;
  }

  /** The block of that name, which is used at `start`. */
  useBlock(key: NameKey, start: number): Block {
    let block = this.findBlock(key);
    if (block !== undefined) return block;
    block = this.fn.addBlock(typeof key === "number" ? "" : key.text, this.firstAwaited);
    if (typeof key === "number") this.numberedBlocks[key] = block;
    else {
      this.namedBlocks ??= new Map();
      this.namedBlocks.set(key, block);
    }
    this.blockKeys.push(key);
    this.blockUses.push(start);
    this.awaitedBlockCount++;
    return block;
  }

  /** Gives what has no name the next number. Numbers may leave gaps, but only go up. */
  private claim(key: NameKey | undefined, start: number): NameKey {
    if (typeof key === "object") return key;
    const number = key ?? this.nextNumber;
    if (number < this.nextNumber) {
      const note =
        "unnamed arguments, blocks and results share one count, and an entry block without a label takes a number too";
      throw this.cursor.error(`%${number} is already taken; the next number is %${this.nextNumber}`, start, note);
    }
    this.nextNumber = number + 1;
    return number;
  }

  define(name: NameKey | undefined, value: LocalValue, start: number): void {
    const key = this.claim(name, start);
    const earlier = this.find(key);
    if (earlier !== undefined) {
      const awaited = this.awaited?.get(earlier);
      if (awaited === undefined) {
        throw this.cursor.error(
          `%${spell(key)} is defined twice`,
          start,
          "each value is assigned once; give this one another name",
        );
      }
      if (earlier.type !== value.type) {
        throw this.cursor.error(
          `%${spell(key)} has type ${value.type}, but ${earlier.type} is needed here`,
          awaited[1],
        );
      }
      this.awaited!.delete(earlier);
      earlier.replaceAllUsesWith(value);
      this.replacements?.set(earlier, value);
    }
    if (typeof key === "object") value.name = key.text;
    this.bind(key, value);
  }

  /** Once set, it records what each placeholder became, for mentions that are not uses. */
  replacements: Map<Value, Value> | undefined = undefined;

  defineBlock(name: NameKey | undefined, start: number): Block {
    const key = this.claim(name, start);
    const block = this.useBlock(key, start);
    const value = this.find(key);
    if (this.blockUses[block.id] < 0 || (value !== undefined && !this.awaited?.has(value))) {
      throw this.cursor.error(`%${spell(key)} is defined twice`, start);
    }
    this.blockUses[block.id] = -1;
    this.awaitedBlockCount--;
    if (this.lastDefined === undefined) block.moveBefore(this.fn.entry);
    else block.moveAfter(this.lastDefined);
    this.lastDefined = block;
    this.firstAwaited = block.next;
    return block;
  }

  /** Throws for the first name that was used but never defined. */
  requireComplete(): void {
    if (this.awaitedBlockCount === 0 && !this.awaited?.size) return;
    const [value] = this.awaited?.values() ?? [];
    const block = this.blockUses.findIndex((start) => start >= 0);
    const isValue = block < 0 || (value !== undefined && value[1] < this.blockUses[block]);
    const [key, start] = isValue ? value : [this.blockKeys[block], this.blockUses[block]];
    throw this.cursor.error(`@${this.fn.name} has no ${isValue ? "value" : "block"} named %${spell(key)}`, start);
  }

  /** How the text spelled a value or block. It is slow, and meant for errors. */
  nameOf(subject: LocalValue | Block): string {
    if (subject.name !== "") return `%${quoteName(subject.name)}`;
    if (!("kind" in subject)) return `%${spell(this.blockKeys[subject.id])}`;
    return `%${Object.entries(this.numbered).find(([, value]) => value === subject)?.[0]}`;
  }
}
