// The names of one function: its values and its blocks. A value that is used before its definition stands as a
// placeholder until then; a block is simply made early, and moved into place at its label.
import { Argument, type Block, type IrFunction, type LocalValue, quoteName, type Type, type Value } from "@ordo/core";
import { type Cursor, type NameKey, spell } from "./cursor.ts";

/** The names of one function. */
export class Scope {
  readonly fn: IrFunction;
  private readonly cursor: Cursor;
  private readonly numbered: (Value | undefined)[] = [];
  private readonly blocks = new Map<NameKey, Block>();
  /** What has been used but not defined, with the place of its first use. */
  private readonly awaited = new Map<Value | Block, readonly [NameKey, number]>();
  private lastDefined: Block | undefined = undefined;
  private nextNumber = 0;

  constructor(cursor: Cursor, fn: IrFunction) {
    this.cursor = cursor;
    this.fn = fn;
  }

  private find(key: NameKey): Value | undefined {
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

  /** The value that the current token names. */
  use(type: Type): Value {
    const { key, start } = this.cursor;
    let value = this.find(key);
    if (value === undefined) {
      value = new Argument(this.fn, type);
      this.bind(key, value);
      this.awaited.set(value, [key, start]);
    } else if (value.type !== type) {
      throw this.cursor.error(`%${spell(key)} has type ${value.type}, but ${type} is needed here`);
    }
    return value;
  }

  /** The block that the current token names. */
  useBlock(): Block {
    const { key, start } = this.cursor;
    let block = this.blocks.get(key);
    if (block === undefined) {
      block = this.fn.addBlock(typeof key === "number" ? "" : key.text);
      this.blocks.set(key, block);
      this.awaited.set(block, [key, start]);
    }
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
      const awaited = this.awaited.get(earlier);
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
      this.awaited.delete(earlier);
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
    let block = this.blocks.get(key);
    const value = this.find(key);
    if ((block !== undefined && !this.awaited.delete(block)) || (value !== undefined && !this.awaited.has(value))) {
      throw this.cursor.error(`%${spell(key)} is defined twice`, start);
    }
    block ??= this.fn.addBlock(typeof key === "number" ? "" : key.text);
    this.blocks.set(key, block);
    if (this.lastDefined === undefined) block.moveBefore(this.fn.entry);
    else block.moveAfter(this.lastDefined);
    this.lastDefined = block;
    return block;
  }

  /** Throws for the first name that was used but never defined. */
  requireComplete(): void {
    for (const [subject, [key, start]] of this.awaited) {
      const what = subject instanceof Argument ? "value" : "block";
      throw this.cursor.error(`@${this.fn.name} has no ${what} named %${spell(key)}`, start);
    }
  }

  /** How the text spelled a value or block. It is slow, and meant for errors. */
  nameOf(subject: LocalValue | Block): string {
    if (subject.name !== "") return `%${quoteName(subject.name)}`;
    const block = [...this.blocks].find(([, candidate]) => candidate === subject);
    return `%${block ? spell(block[0]) : Object.entries(this.numbered).find(([, value]) => value === subject)?.[0]}`;
  }
}
