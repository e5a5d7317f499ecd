// Types are interned, so `===` compares them. Only a named struct is a new type each time that it is made.
// Scalars and vectors, of which programs have few, last as long as the process, so a target may table them by id.
// Arrays, structs and signatures last while they are in use.
// One class of fixed shape holds every kind; the exported interfaces are views of it.

import { unboxed } from "../arithmetic/boxing.ts";
import { CompileError } from "../diagnostics.ts";
import type { Constant } from "./constant.ts";
import type { Measures } from "./data-layout.ts";
import { Interner } from "./interner.ts";
import { quoteName } from "./names.ts";

/** What every type has. */
export interface TypeBase {
  /** A number that no other type has, for hashing. It is small for a scalar or vector, and otherwise may be negative. */
  readonly id: number;
  /** The width of an integer or floating-point type, and 0 for any other. */
  readonly bits: number;
  /** The element type of a vector, and the type itself otherwise. */
  readonly scalar: Type;
  /** The type in LLVM's syntax. */
  toString(): string;
}

/** An integer of any width. It has no sign; operations do. */
export interface IntType extends TypeBase {
  readonly kind: "int";
}

/** The floating-point formats, by their names in the IR. */
export type FloatTypeName = "half" | "bfloat" | "float" | "double" | "x86_fp80" | "fp128";

/** A floating-point number. */
export interface FloatType extends TypeBase {
  readonly kind: "float";
  readonly format: FloatTypeName;
}

/** An opaque pointer. */
export interface PointerType extends TypeBase {
  readonly kind: "pointer";
  readonly addressSpace: number;
}

/** A fixed number of integers, floats or pointers, operated on lane by lane. */
export interface VectorType extends TypeBase {
  readonly kind: "vector";
  readonly element: Type;
  readonly length: number;
}

/** A fixed number of elements, one after another. */
export interface ArrayType extends TypeBase {
  readonly kind: "array";
  readonly element: Type;
  readonly length: number;
}

/** A record of fields. */
export interface StructType extends TypeBase {
  readonly kind: "struct";
  /** `undefined` for a literal struct, which is interned by its fields. */
  readonly name: string | undefined;
  readonly fields: readonly Type[];
  readonly isPacked: boolean;
  /** Whether this is a named struct whose fields are not known. */
  readonly isOpaque: boolean;
  /** Gives an opaque struct its fields. */
  define(fields: readonly Type[], isPacked?: boolean): void;
}

/** The signature of a function. */
export interface FunctionType extends TypeBase {
  readonly kind: "function";
  readonly result: Type;
  readonly parameters: readonly Type[];
  readonly isVariadic: boolean;
}

/** A type with no size and no parts. */
export interface UnsizedType extends TypeBase {
  readonly kind: "void" | "label" | "metadata" | "token";
}

/** Any type of the IR. */
export type Type = IntType | FloatType | PointerType | VectorType | ArrayType | StructType | FunctionType | UnsizedType;

/** The widest integer type, which is LLVM's limit too. */
export const MAX_INTEGER_BITS: number = 1 << 23;
const MAX_VECTOR_LENGTH = 1 << 16;

const NO_TYPES: readonly Type[] = [];
let lastingTypes = 0;
let passingTypes = 0;

/** @internal */
export class TypeNode {
  readonly kind: Type["kind"];
  readonly id: number;
  bits = 0;
  scalar = this as unknown as Type;
  format = "";
  addressSpace = 0;
  /** The element of an array or vector, or the result of a function. */
  element: Type | null = null;
  length = 0;
  name: string | undefined = undefined;
  fields: readonly Type[] = NO_TYPES;
  isPacked = false;
  isOpaque = false;
  isVariadic = false;
  /** The vectors of this type, by their length. */
  vectors: Map<number, VectorType> | null = null;
  /** The interned constants of this type. */
  constants: Interner<number | bigint | string, Constant> | null = null;
  measures: Measures | null = null;

  constructor(kind: Type["kind"]) {
    this.kind = kind;
    this.id = kind === "array" || kind === "struct" || kind === "function" ? --passingTypes : lastingTypes++;
  }

  get result(): Type | null {
    return this.element;
  }

  get parameters(): readonly Type[] {
    return this.fields;
  }

  define(fields: readonly Type[], isPacked = false): void {
    if (!this.isOpaque) throw new CompileError(`the type ${this} already has its fields`);
    this.fields = checkFields(fields);
    this.isPacked = isPacked;
    this.isOpaque = false;
  }

  toString(): string {
    switch (this.kind) {
      case "int":
        return `i${this.bits}`;
      case "float":
        return this.format;
      case "pointer":
        return this.addressSpace === 0 ? "ptr" : `ptr addrspace(${this.addressSpace})`;
      case "vector":
        return `<${this.length} x ${this.element}>`;
      case "array":
        return `[${this.length} x ${this.element}]`;
      case "function":
        return `${this.element} (${[...this.fields, ...(this.isVariadic ? ["..."] : [])].join(", ")})`;
      case "struct": {
        if (this.name !== undefined) return `%${quoteName(this.name)}`;
        const body = this.fields.length === 0 ? "{}" : `{ ${this.fields.join(", ")} }`;
        return this.isPacked ? `<${body}>` : body;
      }
      default:
        return this.kind;
    }
  }
}

function makeType<T extends Type>(kind: T["kind"], properties: Partial<TypeNode> = {}): T {
  return Object.assign(new TypeNode(kind), properties) as unknown as T;
}

const derivedTypes = new Interner<string, Type>();

function derive<T extends Type>(key: string, make: () => T): T {
  return (derivedTypes.get(key) ?? derivedTypes.add(key, make())) as T;
}

function idsOf(parts: readonly Type[], role: string): string {
  if (!Array.isArray(parts)) throw new CompileError(`${role} must be an array of types, but are ${parts}`);
  return parts.map((part) => requireType(part, "a field or parameter").id).join();
}

/** @internal */
export function requireType(type: Type, role: string): Type {
  if (type instanceof TypeNode) return type as Type;
  throw new CompileError(`${role} must be a type, but is ${type}`);
}

function checkElement(type: Type, role: string): void {
  const { kind } = requireType(type, role);
  if (kind === "void" || kind === "label" || kind === "metadata" || kind === "function") {
    throw new CompileError(`${role} cannot have the type ${type}`);
  }
}

function checkFields(fields: readonly Type[]): readonly Type[] {
  for (const field of fields) checkElement(field, "a field of a struct");
  return fields.slice();
}

const voidType = makeType<UnsizedType>("void");
const intTypes: IntType[] = [];

function int(bits: number): IntType {
  const known = intTypes[bits];
  if (known !== undefined) return known;
  if (!Number.isInteger(bits) || bits < 1 || bits > MAX_INTEGER_BITS) {
    throw new CompileError(`an integer type has 1 to ${MAX_INTEGER_BITS} bits, not ${bits}`);
  }
  intTypes[bits] = makeType<IntType>("int", { bits: unboxed(bits) });
  return intTypes[bits];
}

const pointerTypes: PointerType[] = [];

function pointer(addressSpace: number): PointerType {
  pointerTypes[addressSpace] ??= makeType<PointerType>("pointer", { addressSpace });
  return pointerTypes[addressSpace];
}

function vector(element: Type, length: number): VectorType {
  if (element.kind !== "int" && element.kind !== "float" && element.kind !== "pointer") {
    throw new CompileError(`a vector holds integers, floats or pointers, not ${element}`);
  }
  if (!Number.isInteger(length) || length < 1 || length > MAX_VECTOR_LENGTH) {
    throw new CompileError(`a vector has 1 to ${MAX_VECTOR_LENGTH} elements, not ${length}`);
  }
  const owner = element as unknown as TypeNode;
  owner.vectors ??= new Map();
  const { vectors } = owner;
  if (!vectors.has(length))
    vectors.set(length, makeType<VectorType>("vector", { element, length: unboxed(length), scalar: element }));
  return vectors.get(length)!;
}

function array(element: Type, length: number): ArrayType {
  checkElement(element, "an element of an array");
  if (!Number.isSafeInteger(length) || length < 0) throw new CompileError(`an array cannot have ${length} elements`);
  return derive(`[${length} ${element.id}`, () => makeType<ArrayType>("array", { element, length: unboxed(length) }));
}

function struct(fields: readonly Type[], isPacked = false): StructType {
  const make = (): StructType => makeType<StructType>("struct", { fields: checkFields(fields), isPacked });
  return derive(`${isPacked ? "<{" : "{"}${idsOf(fields, "the fields of a struct")}`, make);
}

function namedStruct(name: string, fields?: readonly Type[], isPacked = false): StructType {
  const type = makeType<StructType>("struct", { name, isOpaque: true });
  if (fields) type.define(fields, isPacked);
  return type;
}

function functionType(result: Type, parameters: readonly Type[], isVariadic = false): FunctionType {
  return derive(`${isVariadic ? "(." : "("}${result.id} ${idsOf(parameters, "the parameters of a function")}`, () => {
    if (result !== voidType) checkElement(result, "the result of a function");
    for (const parameter of parameters) if (parameter.kind !== "metadata") checkElement(parameter, "a parameter");
    return makeType<FunctionType>("function", { element: result, fields: parameters.slice(), isVariadic });
  });
}

const float = (format: FloatTypeName, bits: number): FloatType => makeType<FloatType>("float", { format, bits });

/** The simple types, and the makers of all others. */
export const types = {
  void: voidType,
  label: makeType<UnsizedType>("label"),
  metadata: makeType<UnsizedType>("metadata"),
  token: makeType<UnsizedType>("token"),
  i1: int(1),
  i8: int(8),
  i16: int(16),
  i32: int(32),
  i64: int(64),
  i128: int(128),
  half: float("half", 16),
  bfloat: float("bfloat", 16),
  float: float("float", 32),
  double: float("double", 64),
  x86_fp80: float("x86_fp80", 80),
  fp128: float("fp128", 128),
  ptr: pointer(0),
  int,
  pointer,
  vector,
  array,
  /** A literal struct. */
  struct,
  /** A new struct type, distinct from every other. Without fields it is opaque. */
  namedStruct,
  function: functionType,
  /** `scalar` in the shape of `type`: a vector of as many lanes if that is one, and `scalar` itself otherwise. */
  withScalar: (type: Type, scalar: Type): Type => (type.kind === "vector" ? vector(scalar, type.length) : scalar),
} as const;

/** Whether a type is a struct or an array. */
export const isAggregate = ({ kind }: Type): boolean => kind === "struct" || kind === "array";

/** How many elements or fields a vector, array or struct has; 0 for any other type. */
export function elementCount(type: Type): number {
  if (type.kind === "struct") return type.fields.length;
  return type.kind === "array" || type.kind === "vector" ? type.length : 0;
}

/** The type of an element or field, or `undefined` if there is none at `index`. */
export function elementType(type: Type, index: number): Type | undefined {
  if (type.kind === "struct") return type.fields[index];
  return (type.kind === "array" || type.kind === "vector") && index >= 0 && index < type.length
    ? type.element
    : undefined;
}

/** @internal Whether an instruction can compute a value of the type. */
export function holdsData({ kind }: Type): boolean {
  return kind !== "void" && kind !== "label" && kind !== "function" && kind !== "metadata";
}

/** Whether values of the type can be held in memory. */
export function isSized(type: Type): boolean {
  switch (type.kind) {
    case "int":
    case "float":
    case "pointer":
    case "vector":
      return true;
    case "array":
      return isSized(type.element);
    case "struct":
      if (sizedStructs.has(type)) return true;
      if (type.isOpaque || !type.fields.every(isSized)) return false;
      sizedStructs.add(type);
      return true;
    default:
      return false;
  }
}

const sizedStructs = new WeakSet<Type>();

/** Whether a type is made of one type of float, and so may have fast-math flags and `nofpclass`. */
export function holdsFloats(type: Type): boolean {
  if (type.kind === "array") return holdsFloats(type.element);
  if (type.kind !== "struct") return type.scalar.kind === "float";
  return type.fields[0]?.scalar.kind === "float" && type.fields.every((field) => field === type.fields[0]);
}
