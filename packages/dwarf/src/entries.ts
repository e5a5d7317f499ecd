// The tree of debugging information entries, and its bytes in `.debug_info` and `.debug_abbrev`. Strings stand in
// their entries, so only addresses and the offsets of lists need relocations.
//
// A large unit has hundreds of thousands of entries, all alive until the last is described. So an entry keeps no
// values: each is encoded as it is set, into bytes that the unit's entries share, and writing the unit only puts those
// in the order of the tree and fills in the fields that depend on it.
import { addressOf, ByteWriter, type Expression, Table } from "@ordo/assembler";
import { nameToBytes } from "@ordo/core";
import { Form, Tag } from "./constants.ts";

export const VERSION = 5;
const COMPILE_UNIT = 1;

/** A DWARF expression: bytes, and words that the linker fills in. */
export type Program = readonly (number | Expression)[];

/** A field of a fixed size: one that the linker fills in, or a distance. */
interface Field {
  readonly form: "addr" | "data4" | "sec_offset";
  readonly value: Expression | number;
}

/** The form follows from the kind of value. A bigint is signed. */
export type AttributeValue = string | number | bigint | boolean | Entry | Program | Field;

/** The place in another table that is written next. */
export function endOf(table: Table): Field {
  return { form: "sec_offset", value: addressOf(table.start, table.length) };
}

/** One entry. */
export class Entry {
  readonly tag: number;
  /** Its tag, and the name and form of each attribute. */
  shape: Shape;
  /** Its values are so many bytes of those of its unit. */
  from = 0;
  length = 0;
  firstChild: Entry | null = null;
  nextSibling: Entry | null = null;
  hasParent = false;
  /** Within its unit, once it is written. */
  offset = 0;
  private lastChild: Entry | null = null;
  private readonly unit: Unit;

  constructor(unit: Unit, tag: number) {
    this.unit = unit;
    this.tag = tag;
    this.shape = unit.shapes.with(tag, 0);
  }

  /** Adds an attribute, if it has a value. */
  set(name: number, value: AttributeValue | undefined): this {
    if (value !== undefined && value !== false && value !== "")
      this.shape = this.shape.with(name, this.unit.append(this, value));
    return this;
  }

  /** Makes an entry its child, unless that is another's. */
  adopt(child: Entry): Entry {
    if (child.hasParent) return child;
    if (this.lastChild === null) this.firstChild = child;
    else this.lastChild.nextSibling = child;
    this.lastChild = child;
    child.hasParent = true;
    return child;
  }

  addChild(tag: number): Entry {
    return this.adopt(new Entry(this.unit, tag));
  }
}

/** A field that is filled in once the entries have their places. It is `at` bytes into the values of its `owner`. */
interface Hole {
  readonly owner: Entry;
  readonly at: number;
  readonly size: number;
  readonly value: Entry | Expression;
}

/** The entries of one unit. */
export class Unit {
  readonly shapes: Shape;
  readonly root: Entry;
  readonly values: ByteWriter = new ByteWriter();
  readonly holes: Hole[] = [];
  private readonly wordSize: number;

  constructor(shapes: Shape, wordSize: number) {
    this.shapes = shapes;
    this.wordSize = wordSize;
    this.root = new Entry(this, Tag.compile_unit);
  }

  /** Adds a value to those of an entry, and returns its form. */
  append(entry: Entry, value: AttributeValue): number {
    const { values } = this;
    const { from, length } = entry;
    // An entry's values stay together, so one that is taken up again moves them to the end.
    if (from + length !== values.length) {
      entry.from = values.length;
      values.copy(values.room(length), from, from + length);
    }
    const form = this.encode(entry, value);
    entry.length = values.length - entry.from;
    return form;
  }

  private encode(entry: Entry, value: AttributeValue): number {
    const { values, wordSize } = this;
    switch (typeof value) {
      case "boolean":
        return Form.flag_present;
      case "string":
        writeString(values, value);
        return Form.string;
      case "number":
        values.uleb(value);
        return Form.udata;
      case "bigint":
        values.sleb(value);
        return Form.sdata;
    }
    if (value instanceof Entry) {
      this.leaveHole(entry, value, 4);
      return Form.ref4;
    }
    if ("form" in value) {
      const size = value.form === "addr" ? wordSize : 4;
      if (typeof value.value === "number") values.integer(value.value, size);
      else this.leaveHole(entry, value.value, size);
      return Form[value.form];
    }
    values.uleb(lengthOf(value, wordSize));
    for (const item of value) {
      if (typeof item === "number") values.byte(item);
      else this.leaveHole(entry, item, wordSize);
    }
    return Form.exprloc;
  }

  private leaveHole(owner: Entry, value: Entry | Expression, size: number): void {
    this.holes.push({ owner, at: this.values.length - owner.from, size, value });
    this.values.zeros(size);
  }
}

export function writeString(out: ByteWriter, text: string): void {
  if (/^[ -~]*$/.test(text)) out.string(text);
  else {
    out.append(nameToBytes(text.replaceAll("\0", "")));
    out.byte(0);
  }
}

/** The bytes that a program takes. */
export function lengthOf(program: Program, wordSize: number): number {
  let length = 0;
  for (const item of program) length += typeof item === "number" ? 1 : wordSize;
  return length;
}

/** A tree of the abbreviations, in which the first step is a tag and each further one an attribute with its form. */
class Shape {
  readonly steps: readonly number[];
  /** The codes of an entry without children and of one with, or 0 until there is such an entry. */
  readonly codes: number[] = [0, 0];
  private readonly longer = new Map<number, Shape>();

  constructor(steps: readonly number[] = []) {
    this.steps = steps;
  }

  with(name: number, form: number): Shape {
    const key = (name << 8) | form;
    let shape = this.longer.get(key);
    if (shape === undefined) {
      shape = new Shape([...this.steps, name, form]);
      this.longer.set(key, shape);
    }
    return shape;
  }
}

/** Writes the units of one module, which share their abbreviations. */
export class EntryWriter {
  private readonly info = new Table(".debug_info");
  private readonly abbreviations = new Table(".debug_abbrev");
  private readonly shapes = new Shape();
  private codeCount = 0;
  private readonly wordSize: number;

  constructor(wordSize: number) {
    this.wordSize = wordSize;
  }

  newUnit(): Unit {
    return new Unit(this.shapes, this.wordSize);
  }

  writeUnit({ root, values, holes }: Unit): void {
    const { info } = this;
    const start = info.length;
    info.room(values.length);
    info.record(() => {
      info.integer(VERSION, 2);
      info.append([COMPILE_UNIT, this.wordSize]);
      info.reference(this.abbreviations.start, 4);
      this.writeTree(root, values.bytes, start);
    });
    for (let i = 0; i < holes.length; i++) this.fill(holes[i]);
  }

  private fill({ owner, at, size, value }: Hole): void {
    if (owner.offset === 0) return;
    if (value instanceof Entry) this.info.patch(owner.from + at, size, value.offset);
    else this.info.valueAt(owner.from + at, value, size);
  }

  finish(): Table[] {
    this.abbreviations.byte(0);
    return [this.info, this.abbreviations];
  }

  /** Afterwards the `from` of each entry in the tree counts in the section. */
  private writeTree(root: Entry, values: Uint8Array, unitStart: number): void {
    const { info } = this;
    /** What follows at each level, where `null` ends a list of children. */
    const pending: (Entry | null)[] = [root];
    for (let entry = pending.pop(); entry !== undefined; entry = pending.pop()) {
      if (entry === null) {
        info.byte(0);
        continue;
      }
      const { from, length, firstChild } = entry;
      entry.offset = info.length - unitStart;
      info.uleb(this.codeOf(entry.shape, firstChild === null ? 0 : 1));
      entry.from = info.length;
      info.copy(values, from, from + length);
      if (entry !== root) pending.push(entry.nextSibling);
      if (firstChild !== null) pending.push(firstChild);
    }
  }

  private codeOf({ codes, steps }: Shape, hasChildren: 0 | 1): number {
    if (codes[hasChildren] === 0) {
      codes[hasChildren] = ++this.codeCount;
      for (const number of [this.codeCount, ...steps.with(1, hasChildren), 0, 0]) this.abbreviations.uleb(number);
    }
    return codes[hasChildren];
  }
}
