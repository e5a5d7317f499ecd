// Declaring, defining and calling C functions in terms of their C types, structs by value included.
import { CompileError } from "../diagnostics.ts";
import { AttributeList, AttributeSet } from "../ir/attributes.ts";
import { Builder } from "../ir/builder.ts";
import type { IrFunction } from "../ir/function.ts";
import type { Module } from "../ir/module.ts";
import { type FunctionType, type Type, types } from "../ir/type.ts";
import type { Value } from "../ir/value.ts";
import type { CClassifier, CPassing } from "./passing.ts";

/** A type of C. An integer narrower than `int` is taken as signed, apart from `i1`, unless it is marked unsigned. */
export type CType = Type | { readonly unsigned: Type };

const SLOT_ALIGN = 16;

const plain = (type: CType): Type => ("unsigned" in type ? type.unsigned : type);
const joined = (parts: readonly Type[]): Type =>
  parts.length === 0 ? types.void : parts.length === 1 ? parts[0] : types.struct(parts);

function extension(type: CType): AttributeSet {
  const { kind, bits } = plain(type);
  if (kind !== "int" || bits >= 32) return AttributeSet.empty;
  return new AttributeSet(["unsigned" in type || bits === 1 ? "zeroext" : "signext"]);
}

/** Stack memory in the entry block, rounded up so that it can be read and written in whole words. */
function slotFor(builder: Builder, type: Type): Value {
  const { entry } = builder.function;
  const size = Math.ceil(builder.module.dataLayout.sizeOf(type) / SLOT_ALIGN) * SLOT_ALIGN;
  const align = Math.max(SLOT_ALIGN, builder.module.dataLayout.alignOf(type));
  return new Builder(entry.first ?? entry).alloca(types.array(types.i8, size), 1, align);
}

function spill(builder: Builder, value: Value): Value {
  const slot = slotFor(builder, value.type);
  builder.store(value, slot);
  return slot;
}

/** Where values of these types lie, one after another from `slot`. */
function addressesOf(builder: Builder, slot: Value, parts: readonly Type[]): Value[] {
  const offsets = builder.module.dataLayout.fieldOffsets(types.struct(parts));
  return offsets.map((offset) => builder.offset(slot, offset));
}

function assemble(builder: Builder, type: Type, parts: readonly Value[]): Value {
  const slot = slotFor(builder, type);
  const addresses = addressesOf(
    builder,
    slot,
    parts.map((part) => part.type),
  );
  for (const [i, part] of parts.entries()) builder.store(part, addresses[i]);
  return builder.load(type, slot);
}

function takeApart(builder: Builder, value: Value, parts: readonly Type[]): Value[] {
  return addressesOf(builder, spill(builder, value), parts).map((address, i) => builder.load(parts[i], address));
}

/** The signature of a C function, lowered for a module's target. Structs are values of struct type on both sides. */
export class CSignature {
  /** The function's type in the IR. */
  readonly type: FunctionType;
  /** The attributes that the function and every call of it need. */
  readonly attributes: AttributeList;
  private readonly module: Module;
  private readonly result: CType;
  private readonly parameters: readonly CType[];
  private readonly classify: CClassifier;
  private readonly returned: Exclude<CPassing, "reference">;
  private readonly passings: readonly CPassing[];

  /** The module must know its target, as one that the driver has made or optimized does. */
  constructor(module: Module, result: CType, parameters: readonly CType[], isVariadic = false) {
    if (module.classifyC === undefined) {
      throw new CompileError(
        "a C signature depends on the target: make the module with createModule, for a target that says how C's values are passed",
      );
    }
    this.classify = module.classifyC;
    const classes = this.classify(module.dataLayout, plain(result), parameters.map(plain));
    this.module = module;
    this.result = result;
    this.parameters = parameters;
    this.returned = classes.result === "reference" ? "memory" : classes.result;
    this.passings = classes.parameters;
    const lowered = this.lower(parameters, classes.parameters);
    const { returned } = this;
    const resultType = returned === "direct" ? plain(result) : returned === "memory" ? types.void : joined(returned);
    this.type = types.function(
      resultType,
      lowered.map(([type]) => type),
      isVariadic,
    );
    this.attributes = new AttributeList(
      AttributeSet.empty,
      extension(result),
      lowered.map(([, set]) => set),
    );
  }

  private lower(parameters: readonly CType[], passings: readonly CPassing[]): (readonly [Type, AttributeSet])[] {
    const layout = this.module.dataLayout;
    const hidden =
      this.returned === "memory" ? [[types.ptr, new AttributeSet([["sret", plain(this.result)]])] as const] : [];
    const lowered = parameters.flatMap((parameter, i): (readonly [Type, AttributeSet])[] => {
      const [type, passing] = [plain(parameter), passings[i]];
      if (passing === "direct") return [[type, extension(parameter)]];
      if (passing === "reference") return [[types.ptr, AttributeSet.empty]];
      if (passing !== "memory") return passing.map((part) => [part, AttributeSet.empty]);
      const align = Math.max(layout.alignOf(type), layout.pointerBits / 8);
      return [
        [
          types.ptr,
          new AttributeSet([
            ["byval", type],
            ["align", align],
          ]),
        ],
      ];
    });
    return [...hidden, ...lowered];
  }

  /** Adds a function of this signature to the module. It is a declaration until it has a block. */
  declare(name: string): IrFunction {
    const fn = this.module.addFunction(name, this.type);
    fn.attributes = this.attributes;
    return fn;
  }

  /** Calls a function of this signature. Further arguments of a variadic one get C's promotions; integers as signed. */
  call(builder: Builder, callee: Value, args: readonly Value[]): Value | undefined {
    const { parameters, module, returned } = this;
    const wrong = parameters.findIndex((type, i) => args[i]?.type !== plain(type));
    if (wrong >= 0)
      throw new CompileError(
        `argument ${wrong + 1} must have type ${plain(parameters[wrong])}, but has ${args[wrong]?.type ?? "no value"}`,
      );
    if (args.length > parameters.length && !this.type.isVariadic)
      throw new CompileError(`the function takes ${parameters.length} arguments, not ${args.length}`);
    const values = args.map((value, i) => (i < parameters.length ? value : promote(builder, value)));
    const all = values.map(({ type }, i) => parameters[i] ?? type);
    const result = plain(this.result);
    const passings = this.classify(module.dataLayout, result, all.map(plain)).parameters;
    const operands = values.flatMap((value, i) => {
      const passing = passings[i];
      if (passing === "direct") return [value];
      return typeof passing === "string" ? [spill(builder, value)] : takeApart(builder, value, passing);
    });
    if (returned === "memory") operands.unshift(slotFor(builder, result));
    const attributes = new AttributeList(
      AttributeSet.empty,
      this.attributes.result,
      this.lower(all, passings).map(([, set]) => set),
    );
    const call = builder.call(callee, operands, { type: this.type, attributes });
    if (returned === "direct") return result === types.void ? undefined : call;
    if (returned === "memory") return builder.load(result, operands[0]);
    return assemble(
      builder,
      result,
      returned.length === 1 ? [call] : returned.map((_, i) => builder.extractValue(call, [i])),
    );
  }

  /** In the entry block of a function of this signature: its parameters, as values of their C types. */
  receive(builder: Builder): Value[] {
    const lowered: Value[] = builder.function.arguments.slice(this.returned === "memory" ? 1 : 0);
    return this.passings.map((passing, i) => {
      const type = plain(this.parameters[i]);
      if (passing === "direct") return lowered.shift()!;
      if (typeof passing === "string") return builder.load(type, lowered.shift()!);
      return assemble(builder, type, lowered.splice(0, passing.length));
    });
  }

  /** In a function of this signature: returns a value of the C result type. */
  return(builder: Builder, value?: Value): void {
    const { returned } = this;
    const given = value?.type ?? types.void;
    if (given !== plain(this.result))
      throw new CompileError(`the function returns ${plain(this.result)}, not ${given}`);
    if (returned === "memory") builder.store(value!, builder.function.arguments[0]);
    if (returned === "direct") builder.ret(value);
    else
      builder.ret(this.type.result === types.void ? undefined : builder.load(this.type.result, spill(builder, value!)));
  }
}

function promote(builder: Builder, value: Value): Value {
  const { type } = value;
  if (type === types.float) return builder.cast("fpext", value, types.double);
  return type.kind === "int" && type.bits < 32
    ? builder.resize(value, types.i32, type.bits === 1 ? "zext" : "sext")
    : value;
}
