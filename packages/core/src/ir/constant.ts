// Constants are immutable and interned, so `===` compares them. The exception is large arrays and structs, which only
// initializers hold. A constant is interned on its type, unless it mentions a global: then it would keep the global's
// module alive, so that module holds it. One class of fixed shape holds every kind; the interfaces are views of it.

import { unboxed } from "../arithmetic/boxing.ts";
import { floatFromNumber } from "../arithmetic/float-formats.ts";
import { CompileError } from "../diagnostics.ts";
import type { Block } from "./block.ts";
import type { Global } from "./global.ts";
import { Interner } from "./interner.ts";
import type { Metadata } from "./metadata.ts";
import type { Module } from "./module.ts";
import { nameToBytes } from "./names.ts";
import { type CastOpcode, Trait } from "./opcodes.ts";
import {
  type ArrayType,
  elementCount,
  elementType,
  type FloatType,
  type IntType,
  type Type,
  type TypeNode,
  types,
} from "./type.ts";
import { type Mutable, nextConstantId, type Value, ValueBase } from "./value.ts";

/** An integer. */
export interface IntConstant extends ValueBase {
  readonly kind: "int";
  readonly type: IntType;
  /** The value read as signed (so `i1 true` is -1), or NaN if that is not a safe integer. It needs no BigInt. */
  readonly small: number;
  /** The value read as unsigned. */
  readonly value: bigint;
  /** The value read as signed. */
  readonly signed: bigint;
}

/** A floating-point number, kept as its bits so that NaN payloads and wide formats survive. */
export interface FloatConstant extends ValueBase {
  readonly kind: "float";
  readonly type: FloatType;
  readonly bits: bigint;
}

/** A constant that its type describes whole. `zero` is an array or struct of zeros, and `none` the empty token. */
export interface SimpleConstant extends ValueBase {
  readonly kind: "null" | "undef" | "poison" | "zero" | "none";
}

/** A vector, array or struct. A vector that is not wholly `undef` or `poison` always has this form. */
export interface AggregateConstant extends ValueBase {
  readonly kind: "aggregate";
  readonly elements: readonly Constant[];
}

/** An array of `i8`. */
export interface BytesConstant extends ValueBase {
  readonly kind: "bytes";
  readonly type: ArrayType;
  readonly bytes: Uint8Array;
}

/** The operations that a constant expression can apply. */
export type ExpressionOpcode = "getelementptr" | "add" | "sub" | "xor" | CastOpcode | "dso_local_equivalent" | "no_cfi";

/** A computation on addresses, which only the linker can finish. */
export interface ExpressionConstant extends ValueBase {
  readonly kind: "expression";
  readonly opcode: ExpressionOpcode;
  readonly operands: readonly Constant[];
  readonly flags: number;
  /** The type that a `getelementptr` indexes, and `void` for other opcodes. */
  readonly sourceType: Type;
  /** The byte offsets, from the result of a `getelementptr`, that may be accessed. */
  readonly inRange: readonly [number, number] | undefined;
}

/** The address of a block, for `indirectbr`. */
export interface BlockAddress extends ValueBase {
  readonly kind: "blockaddress";
  readonly block: Block;
}

/** The text and properties of an inline assembly statement. */
export interface InlineAssembly {
  readonly text: string;
  readonly constraints: string;
  readonly hasSideEffects: boolean;
  readonly alignsStack: boolean;
  readonly isIntelDialect: boolean;
  readonly canUnwind: boolean;
}

/** Inline assembly, as the callee of a call. */
export interface AssemblyConstant extends ValueBase {
  readonly kind: "asm";
  readonly assembly: InlineAssembly;
}

/** Metadata, as an argument of an intrinsic. */
export interface MetadataConstant extends ValueBase {
  readonly kind: "metadata";
  readonly metadata: Metadata;
}

/** A value that is known when the program is linked. */
export type Constant =
  | IntConstant
  | FloatConstant
  | SimpleConstant
  | AggregateConstant
  | BytesConstant
  | ExpressionConstant
  | BlockAddress
  | AssemblyConstant
  | MetadataConstant
  | Global;

/** The parts of a constant expression besides its opcode, type and operands. */
export type ExpressionOptions = Partial<Pick<ExpressionConstant, "flags" | "sourceType" | "inRange">>;

type Expression = Required<Pick<ExpressionConstant, "opcode" | "operands" | "flags" | "sourceType" | "inRange">>;

class ConstantNode extends ValueBase {
  /** Once it has held something other than a number, V8 boxes only those of its values that need it. */
  readonly small: number = undefined!;
  /** What the kind holds. For an integer it is the unsigned value, made when it is first wanted. */
  private content: unknown;
  /** For a constant with parts, the module whose globals it mentions. */
  module: Module | undefined = undefined;

  constructor(kind: Constant["kind"], type: Type, content: unknown, small = Number.NaN) {
    super();
    const self = this as Mutable<ValueBase>;
    self.kind = kind;
    self.type = type;
    self.id = nextConstantId();
    self.traits = Trait.Constant;
    self.firstUse = null;
    this.small = unboxed(small);
    this.content = content;
  }

  override isConstant(): this is Constant {
    return true;
  }

  get value(): bigint {
    this.content ??= BigInt.asUintN(this.type.bits, BigInt(this.small));
    return this.content as bigint;
  }
  get signed(): bigint {
    return BigInt.asIntN(this.type.bits, this.value);
  }
  get bits(): unknown {
    return this.content;
  }
  get elements(): unknown {
    return this.content;
  }
  get bytes(): unknown {
    return this.content;
  }
  get block(): unknown {
    return this.content;
  }
  get assembly(): unknown {
    return this.content;
  }
  get metadata(): unknown {
    return this.content;
  }
  get opcode(): unknown {
    return (this.content as Expression).opcode;
  }
  get operands(): unknown {
    return (this.content as Expression).operands;
  }
  get flags(): unknown {
    return (this.content as Expression).flags;
  }
  get sourceType(): unknown {
    return (this.content as Expression).sourceType;
  }
  get inRange(): unknown {
    return (this.content as Expression).inRange;
  }
}

type Key = number | bigint | string;
type Table = Interner<Key, Constant>;

function make<T extends Constant>(kind: T["kind"], type: Type, content: unknown, small?: number): T {
  return new ConstantNode(kind, type, content, small) as unknown as T;
}

function tableOf(type: Type): Table {
  const node = type as unknown as TypeNode;
  node.constants ??= new Interner();
  return node.constants;
}

function intern<T extends Constant>(table: Table, key: Key, kind: T["kind"], type: Type, content: unknown): T {
  return (table.get(key) ??
    table.add(key, make<T>(kind, type, content, typeof key === "number" ? key : undefined))) as T;
}

function moduleOf(parts: readonly Constant[]): Module | undefined {
  for (const part of parts) {
    const { module } = part.kind === "blockaddress" ? part.block.function : (part as unknown as ConstantNode);
    if (module !== undefined) return module;
  }
  return undefined;
}

/** A constant with parts. Without a key it is not interned. */
function composite<T extends Constant>(
  key: string | undefined,
  kind: T["kind"],
  type: Type,
  parts: readonly Constant[],
  content: unknown,
): T {
  const module = moduleOf(parts);
  const constant =
    key === undefined
      ? make<T>(kind, type, content)
      : intern<T>(module?.constants ?? tableOf(type), key, kind, type, content);
  (constant as unknown as ConstantNode).module = module;
  return constant;
}

/** @internal Records that a global is mentioned somewhere that its use list does not show. */
export function noteConstantUse(constant: Constant): void {
  if (constant.isGlobal()) (constant as Mutable<Global>).isUsedInConstant = true;
}

function int(type: Type, value: number | bigint | boolean): IntConstant {
  if (type.kind !== "int") throw new CompileError(`an integer constant cannot have the type ${type}`);
  const { bits } = type;
  // A number that is a key of the table needs no wrapping.
  const known = typeof value === "number" ? (type as unknown as TypeNode).constants?.get(value) : undefined;
  if (known !== undefined) return known as IntConstant;
  if (typeof value === "bigint") {
    const signed = BigInt.asIntN(bits, value);
    const small = Number(signed);
    if (Number.isSafeInteger(small)) return intern(tableOf(type), small, "int", type, undefined);
    return intern(tableOf(type), signed, "int", type, BigInt.asUintN(bits, value));
  }
  const number = +value;
  if (!Number.isSafeInteger(number)) {
    throw new CompileError(`${value} is not an exact integer; pass a bigint for values beyond 2^53`);
  }
  if (bits <= 32) return intern(tableOf(type), (number << (32 - bits)) >> (32 - bits), "int", type, undefined);
  // Adding zero turns -0 into 0.
  if (bits > 53 || Math.abs(number) < 2 ** 32) return intern(tableOf(type), number + 0, "int", type, undefined);
  return int(type, BigInt(number));
}

function floatFromBits(type: Type, bits: bigint): FloatConstant {
  if (type.kind !== "float") throw new CompileError(`a floating-point constant cannot have the type ${type}`);
  const pattern = BigInt.asUintN(type.bits, bits);
  return intern(tableOf(type), pattern, "float", type, pattern);
}

function simple(kind: SimpleConstant["kind"], type: Type): SimpleConstant {
  return intern(tableOf(type), kind, kind, type, null);
}

function zero(type: Type): Constant {
  switch (type.kind) {
    case "int":
      return int(type, 0);
    case "float":
      return floatFromBits(type, 0n);
    case "pointer":
      return simple("null", type);
    case "vector":
      return splat(type, zero(type.element));
    case "array":
    case "struct":
      return simple("zero", type);
    case "token":
      return simple("none", type);
    default:
      throw new CompileError(`the type ${type} has no zero`);
  }
}

const MAX_INTERNED_ELEMENTS = 16;

function aggregate(type: Type, elements: readonly Constant[]): Constant {
  const isComposite = type.kind === "vector" || type.kind === "array" || type.kind === "struct";
  if (!isComposite || elements.length !== elementCount(type)) {
    throw new CompileError(`a constant with ${elements.length} elements cannot have the type ${type}`);
  }
  elements.forEach((element, index) => {
    const expected = elementType(type, index);
    if (element.type !== expected || !element.isConstant()) {
      throw new CompileError(`element ${index} must be a constant of type ${expected}, but has type ${element.type}`);
    }
    noteConstantUse(element);
  });
  if (type.kind !== "vector" && elements.every(isZero)) return simple("zero", type);
  const { kind } = elements[0];
  if ((kind === "undef" || kind === "poison") && elements.every((element) => element.kind === kind)) {
    return simple(kind, type);
  }
  if (type.kind !== "vector" && elements.length > MAX_INTERNED_ELEMENTS) {
    return composite(undefined, "aggregate", type, elements, elements.slice());
  }
  const key = `${type.id}:${elements.map((element) => element.id)}`;
  return composite(key, "aggregate", type, elements, elements.slice());
}

function splat(type: Type, element: Constant): Constant {
  return type.kind === "vector" ? aggregate(type, new Array(type.length).fill(element)) : element;
}

function bytes(data: Uint8Array): BytesConstant {
  return make("bytes", types.array(types.i8, data.length), data);
}

function expression(
  opcode: ExpressionOpcode,
  type: Type,
  operands: readonly Constant[],
  { flags = 0, sourceType = types.void, inRange }: ExpressionOptions = {},
): ExpressionConstant {
  operands.forEach(noteConstantUse);
  const key = `${opcode} ${type.id} ${flags} ${sourceType.id} ${inRange} ${operands.map((operand) => operand.id)}`;
  const content: Expression = { opcode, operands: operands.slice(), flags, sourceType, inRange };
  return composite(key, "expression", type, operands, content);
}

function blockAddress(block: Block): BlockAddress {
  block.address ??= make<BlockAddress>("blockaddress", types.ptr, block);
  noteConstantUse(block.function);
  return block.address;
}

/** The makers of constants. */
export const constants = {
  true: int(types.i1, 1),
  false: int(types.i1, 0),
  /** The null pointer of the default address space. */
  null: simple("null", types.ptr),
  bool: (value: boolean): IntConstant => int(types.i1, value),
  /** An integer, wrapped to the width of `type`. */
  int,
  /** An integer, or a vector with that integer in every lane. */
  intOrSplat: (type: Type, value: number | bigint): Constant => splat(type, int(type.scalar, value)),
  /** The value of a floating-point type that is nearest to a JavaScript number. */
  float: (type: FloatType, value: number): FloatConstant =>
    floatFromBits(type, type.kind === "float" ? floatFromNumber(type.format, value) : 0n),
  floatFromBits,
  /** The value of `type` whose bits are all zero. */
  zero,
  undef: (type: Type): SimpleConstant => simple("undef", type),
  poison: (type: Type): SimpleConstant => simple("poison", type),
  /** A vector, array or struct of the given elements. */
  aggregate,
  /** `element` in every lane of a vector type, or `element` itself for any other type. */
  splat,
  /** An array of `i8`, which takes `data` over without copying it. */
  bytes,
  /** An array of `i8` that holds `text` in UTF-8 and a closing zero. */
  string: (text: string): BytesConstant => bytes(nameToBytes(`${text}\0`)),
  /** A constant expression, as it is written: nothing is folded. */
  expression,
  blockAddress,
  assembly: (assembly: InlineAssembly): AssemblyConstant => make("asm", types.ptr, assembly),
  metadata: (metadata: Metadata): MetadataConstant => make("metadata", types.metadata, metadata),
} as const;

/** Whether `value` is a constant whose bits are all zero. */
export function isZero(value: Value): boolean {
  switch (value.kind) {
    case "int":
      return value.small === 0;
    case "null":
    case "zero":
      return true;
    case "float":
      return value.bits === 0n;
    case "aggregate":
      return value.elements.every(isZero);
    case "bytes":
      return value.bytes.every((byte) => byte === 0);
    default:
      return false;
  }
}

/** The constant in every lane of a constant vector, if they all hold the same. */
export function splatOf(value: Value): Constant | undefined {
  if (value.kind !== "aggregate" || value.type.kind !== "vector") return undefined;
  const { elements } = value;
  for (let i = 1; i < elements.length; i++) if (elements[i] !== elements[0]) return undefined;
  return elements[0];
}

/** An element of a constant vector, array or struct in any form, or `undefined` if it is out of range or not known. */
export function constantElement(constant: Constant, index: number): Constant | undefined {
  const type = elementType(constant.type, index);
  if (type === undefined) return undefined;
  switch (constant.kind) {
    case "aggregate":
      return constant.elements[index];
    case "bytes":
      return int(type, constant.bytes[index]);
    case "zero":
      return zero(type);
    case "undef":
    case "poison":
      return simple(constant.kind, type);
    default:
      return undefined;
  }
}

/** The constants directly inside an aggregate or expression; none for any other. */
export function constantParts(constant: Constant): readonly Constant[] {
  if (constant.kind === "aggregate") return constant.elements;
  return constant.kind === "expression" ? constant.operands : NO_PARTS;
}

const NO_PARTS: readonly Constant[] = [];
