// The tree of debugging information entries, and its bytes in `.debug_info` and `.debug_abbrev`. Strings stand in
// their entries, so only addresses and the offsets of lists need relocations.
import { addressOf, type Expression, Table } from "@ordo/assembler";
import { nameToBytes } from "@ordo/core";
import { Attribute, Form } from "./constants.ts";

export const VERSION = 5;
const COMPILE_UNIT = 1;

/** A DWARF expression: bytes, and words that the linker fills in. */
export type Program = readonly (number | Expression)[];

/** A field that the linker fills in, or a distance. */
interface Field {
  readonly form: "addr" | "data4" | "sec_offset";
  readonly value: Expression;
}

/** The form follows from the kind of value. A bigint is signed. */
export type AttributeValue = string | number | bigint | boolean | Entry | Program | Field;

/** The place in another table that is written next. */
export function endOf(table: Table): Field {
  return { form: "sec_offset", value: addressOf(table.start, table.length) };
}

const ATTRIBUTE_NUMBERS: ReadonlyMap<string, number> = new Map(Object.entries(Attribute));

/** One entry. */
export class Entry {
  tag: number;
  /** The number and then the value of each attribute. */
  readonly attributes: AttributeValue[] = [];
  readonly children: Entry[] = [];
  hasParent = false;
  /** Within its unit, once it is written. */
  offset = 0;

  constructor(tag: number) {
    this.tag = tag;
  }

  /** Adds the attributes that have a value. */
  set(attributes: { readonly [Name in keyof typeof Attribute]?: AttributeValue | undefined }): this {
    for (const name in attributes) {
      const value = attributes[name as keyof typeof Attribute];
      if (value !== undefined && value !== false && value !== "")
        this.attributes.push(ATTRIBUTE_NUMBERS.get(name)!, value);
    }
    return this;
  }

  /** Makes an entry its child, unless that is another's. */
  adopt(child: Entry): Entry {
    if (!child.hasParent) this.children.push(child);
    child.hasParent = true;
    return child;
  }
}

export function writeString(table: Table, text: string): void {
  if (/^[ -~]*$/.test(text)) table.string(text);
  else {
    table.append(nameToBytes(text.replaceAll("\0", "")));
    table.byte(0);
  }
}

/** Writes a program after its length. */
export function writeProgram(table: Table, program: Program, wordSize: number): void {
  table.uleb(program.reduce<number>((size, item) => size + (typeof item === "number" ? 1 : wordSize), 0));
  for (const item of program) {
    if (typeof item === "number") table.byte(item);
    else table.value(item, wordSize);
  }
}

function formOf(value: AttributeValue): number {
  if (typeof value === "object")
    return value instanceof Entry ? Form.ref4 : "form" in value ? Form[value.form] : Form.exprloc;
  if (typeof value === "string") return Form.string;
  return typeof value === "boolean" ? Form.flag_present : typeof value === "bigint" ? Form.sdata : Form.udata;
}

/** A tree of the abbreviations, in which each step is a tag or an attribute with its form. */
class Shape {
  code = 0;
  private readonly longer = new Map<number, Shape>();

  with(name: number, form: number): Shape {
    const key = (name << 8) | form;
    let shape = this.longer.get(key);
    if (shape === undefined) {
      shape = new Shape();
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

  writeUnit(root: Entry): void {
    const { info } = this;
    const start = info.length;
    const references: [at: number, target: Entry][] = [];
    info.record(() => {
      info.integer(VERSION, 2);
      info.append([COMPILE_UNIT, this.wordSize]);
      info.reference(this.abbreviations.start, 4);
      /** `null` ends a list of children. */
      const pending: (Entry | null)[] = [root];
      for (let entry = pending.pop(); entry !== undefined; entry = pending.pop()) {
        if (entry === null) {
          info.byte(0);
          continue;
        }
        const { attributes, children } = entry;
        entry.offset = info.length - start;
        info.uleb(this.codeOf(entry));
        for (let i = 1; i < attributes.length; i += 2) {
          const value = attributes[i];
          if (value instanceof Entry && value.offset === 0) references.push([info.length, value]);
          this.writeValue(value);
        }
        if (children.length > 0) pending.push(null);
        for (let i = children.length - 1; i >= 0; i--) pending.push(children[i]);
      }
    });
    for (const [at, target] of references) info.patch(at, 4, target.offset);
  }

  finish(): Table[] {
    this.abbreviations.byte(0);
    return [this.info, this.abbreviations];
  }

  private writeValue(value: AttributeValue): void {
    const { info, wordSize } = this;
    if (typeof value === "string") writeString(info, value);
    else if (typeof value === "number") info.uleb(value);
    else if (typeof value === "bigint") info.sleb(value);
    else if (typeof value === "boolean") return;
    else if (value instanceof Entry) info.integer(value.offset, 4);
    else if ("form" in value) info.value(value.value, value.form === "addr" ? wordSize : 4);
    else writeProgram(info, value, wordSize);
  }

  private codeOf({ tag, children, attributes }: Entry): number {
    const hasChildren = children.length > 0 ? 1 : 0;
    let shape = this.shapes.with(tag, hasChildren);
    for (let i = 0; i < attributes.length; i += 2)
      shape = shape.with(attributes[i] as number, formOf(attributes[i + 1]));
    if (shape.code === 0) {
      shape.code = ++this.codeCount;
      const fields = attributes.map((item, i) => (i % 2 === 0 ? (item as number) : formOf(item)));
      for (const number of [shape.code, tag, hasChildren, ...fields, 0, 0]) this.abbreviations.uleb(number);
    }
    return shape.code;
  }
}
