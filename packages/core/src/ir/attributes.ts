// Attributes of functions, calls, parameters and results. Sets and lists are immutable, and so freely shared.
import { CompileError } from "../diagnostics.ts";
import { findRequest } from "../requests/table.ts";
import type { Type } from "./type.ts";

/** What an attribute carries: nothing (`true`), a number (`align`), a type (`byval`), or the text in its parentheses. */
export type AttributeValue = true | number | Type | string;

/** The bits that say which memory a call may touch. */
export const MemoryEffect = {
  None: 0,
  /** Memory reached through the pointer arguments. */
  ReadArguments: 1,
  WriteArguments: 2,
  /** Memory that the module cannot name. */
  ReadInaccessible: 4,
  WriteInaccessible: 8,
  ReadOther: 16,
  WriteOther: 32,
  Arguments: 3,
  Inaccessible: 12,
  Other: 48,
  Read: 21,
  Write: 42,
  Any: 63,
} as const;

const ACCESS_NAMES = ["none", "read", "write", "readwrite"];

/** Attributes that older IR spells in place of `memory(...)`, with the effects that each leaves. */
const OLD_MEMORY_ATTRIBUTES: Readonly<Record<string, number>> = {
  readnone: MemoryEffect.None,
  readonly: MemoryEffect.Read,
  writeonly: MemoryEffect.Write,
  argmemonly: MemoryEffect.Arguments,
  inaccessiblememonly: MemoryEffect.Inaccessible,
  inaccessiblemem_or_argmemonly: MemoryEffect.Arguments | MemoryEffect.Inaccessible,
};

function parseMemory(text: string): number {
  const access = new Map<string, number>();
  for (const part of text.split(",")) {
    const [name, location = ""] = part
      .split(":")
      .map((word) => word.trim())
      .reverse();
    const bits = ACCESS_NAMES.indexOf(name);
    access.set(location, bits < 0 ? 3 : bits);
  }
  const at = (location: string): number => access.get(location) ?? access.get("") ?? 0;
  // `errno` may be any integer that the module can name, so it counts as other memory.
  return at("argmem") | (at("inaccessiblemem") << 2) | ((at("") | at("errnomem")) << 4);
}

function unknownAttribute(name: string): CompileError {
  const notes = [`the name of a string attribute keeps its quotes: '"${name}"'`];
  return new CompileError(`there is no attribute named ${name}`, { notes });
}

/** @internal Adds an attribute as a front end names it: one that LLVM knows only as a string may come without its quotes. */
export function withNamed(set: AttributeSet, name: string, value: AttributeValue): AttributeSet {
  const key = findRequest(name)?.places === undefined && findRequest(`"${name}"`) !== undefined ? `"${name}"` : name;
  return set.with(key, key[0] === '"' && typeof value === "number" ? `${value}` : value);
}

/** The names that code has asked for. A string that is made afresh must be hashed afresh. */
const QUOTED_NAMES = new Map<string, string>();

/** The attributes of one function, parameter or result. A string attribute's name keeps its quotes: `"frame-pointer"`. */
export class AttributeSet {
  static readonly empty: AttributeSet = new AttributeSet([]);

  private readonly values: ReadonlyMap<string, AttributeValue>;
  /** For a function or call: the {@link MemoryEffect} bits that these attributes allow. */
  readonly memoryEffects: number;
  readonly size: number;
  /** @internal */
  readonly isNoUnwind: boolean;
  /** @internal */
  readonly willReturn: boolean;
  /** Most calls pair the same two sets as some other call, so the unions are kept. */
  private unions: WeakMap<AttributeSet, AttributeSet> | null = null;

  /** From names alone, or pairs of name and value. */
  constructor(attributes: Iterable<string | readonly [string, AttributeValue]>) {
    const values = new Map<string, AttributeValue>();
    for (const entry of attributes) {
      if (typeof entry === "string") values.set(entry, true);
      else values.set(entry[0], entry[1]);
    }
    for (const name of values.keys())
      if (name[0] !== '"' && findRequest(name)?.places === undefined) throw unknownAttribute(name);
    this.values = values;
    this.size = values.size;
    this.isNoUnwind = values.has("nounwind");
    this.willReturn = values.has("willreturn");
    const text = values.get("memory");
    let effects: number = typeof text === "string" ? parseMemory(text) : MemoryEffect.Any;
    for (const name in OLD_MEMORY_ATTRIBUTES) if (values.has(name)) effects &= OLD_MEMORY_ATTRIBUTES[name];
    this.memoryEffects = effects;
  }

  has(name: string): boolean {
    return this.values.has(name);
  }

  get(name: string): AttributeValue | undefined {
    return this.values.get(name);
  }

  /** The number of `align`, `dereferenceable` and the like; 0 if the attribute is absent. */
  number(name: string): number {
    const value = this.values.get(name);
    return typeof value === "number" ? value : 0;
  }

  /** The type of `byval`, `sret` or `elementtype`. */
  type(name: string): Type | undefined {
    const value = this.values.get(name);
    return typeof value === "object" ? value : undefined;
  }

  /** The value of a string attribute, whose name is given without quotes; empty if it has no value. */
  string(name: string): string | undefined {
    if (!QUOTED_NAMES.has(name)) QUOTED_NAMES.set(name, `"${name}"`);
    const value = this.values.get(QUOTED_NAMES.get(name)!);
    return value === true ? "" : (value as string | undefined);
  }

  with(name: string, value: AttributeValue = true): AttributeSet {
    return this.values.get(name) === value ? this : new AttributeSet([...this.values, [name, value]]);
  }

  without(...names: string[]): AttributeSet {
    if (!names.some((name) => this.values.has(name))) return this;
    return new AttributeSet([...this.values].filter(([name]) => !names.includes(name)));
  }

  /** @internal These attributes, and those of `inherited` that they do not override. */
  over(inherited: AttributeSet): AttributeSet {
    this.unions ??= new WeakMap();
    let union = this.unions.get(inherited);
    if (union === undefined) {
      union = new AttributeSet([...inherited, ...this]);
      this.unions.set(inherited, union);
    }
    return union;
  }

  /** The attributes that both sets hold with the same value. */
  intersect(other: AttributeSet): AttributeSet {
    if (other === this) return this;
    const shared = [...this.values].filter(([name, value]) => other.get(name) === value);
    return shared.length === this.size ? this : new AttributeSet(shared);
  }

  equals(other: AttributeSet): boolean {
    return this.size === other.size && this.intersect(other) === this;
  }

  /** These attributes, allowing exactly the given {@link MemoryEffect} bits. */
  withMemoryEffects(effects: number): AttributeSet {
    const rest = this.without("memory", ...Object.keys(OLD_MEMORY_ATTRIBUTES));
    if (effects === MemoryEffect.Any) return rest;
    const [argument, inaccessible, other] = [0, 2, 4].map((shift) => ACCESS_NAMES[(effects >> shift) & 3]);
    const parts = other !== "none" || effects === 0 ? [other] : [];
    if (argument !== other) parts.push(`argmem: ${argument}`);
    if (inaccessible !== other) parts.push(`inaccessiblemem: ${inaccessible}`);
    return rest.with("memory", parts.join(", "));
  }

  /** For a parameter: whether nothing about the pointer outlives the call. */
  get isNotCaptured(): boolean {
    return this.values.get("captures") === "none" || this.values.has("nocapture");
  }

  [Symbol.iterator](): IterableIterator<[string, AttributeValue]> {
    return this.values.entries();
  }
}

/** The attributes of a function or call: its own, its result's and each parameter's. */
export class AttributeList {
  static readonly empty: AttributeList = new AttributeList(AttributeSet.empty);

  readonly function: AttributeSet;
  readonly result: AttributeSet;
  /** It may be shorter than the parameters; {@link parameter} allows for that. */
  readonly parameters: readonly AttributeSet[];

  constructor(own: AttributeSet, result = AttributeSet.empty, parameters: readonly AttributeSet[] = []) {
    this.function = own;
    this.result = result;
    this.parameters = parameters;
  }

  parameter(index: number): AttributeSet {
    return index < this.parameters.length ? this.parameters[index] : AttributeSet.empty;
  }

  withFunction(own: AttributeSet): AttributeList {
    return own === this.function ? this : new AttributeList(own, this.result, this.parameters);
  }

  withResult(result: AttributeSet): AttributeList {
    return result === this.result ? this : new AttributeList(this.function, result, this.parameters);
  }

  withParameter(index: number, set: AttributeSet): AttributeList {
    if (set === this.parameter(index)) return this;
    const length = Math.max(index + 1, this.parameters.length);
    const parameters = Array.from({ length }, (_, i) => (i === index ? set : this.parameter(i)));
    return new AttributeList(this.function, this.result, parameters);
  }

  equals(other: AttributeList): boolean {
    if (other === this) return true;
    const count = Math.max(this.parameters.length, other.parameters.length);
    for (let i = 0; i < count; i++) if (!this.parameter(i).equals(other.parameter(i))) return false;
    return this.function.equals(other.function) && this.result.equals(other.result);
  }
}
