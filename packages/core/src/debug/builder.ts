// Describes a front end's source to a debugger: its files, types, functions, blocks and variables. It makes the same
// metadata as clang, so LLVM's tools read it too.
import { CompileError } from "../diagnostics.ts";
import type { Builder } from "../ir/builder.ts";
import { constants } from "../ir/constant.ts";
import type { IrFunction } from "../ir/function.ts";
import type { GlobalVariable } from "../ir/global.ts";
import { type Metadata, MetadataNode } from "../ir/metadata.ts";
import type { Module } from "../ir/module.ts";
import { type Type, types } from "../ir/type.ts";
import type { Value } from "../ir/value.ts";
import { DebugExpression, DebugRecord, debugSizeOf } from "./record.ts";

/** A type of the source, as a {@link DebugBuilder} makes it. */
export interface DebugType {
  readonly node: MetadataNode;
}

/** Where something is declared. */
export interface SourcePlace {
  readonly line: number;
  /** A path. By default it is the file of what is around it. */
  readonly file?: string;
}

const ENCODINGS = ["signed", "unsigned", "boolean", "float", "signed_char", "unsigned_char", "UTF"] as const;

const literal = (text: string): Metadata => ({ kind: "literal", text });

function describe(
  tag: string,
  fields: Readonly<Record<string, Metadata | undefined>>,
  isDistinct = false,
): MetadataNode {
  const given = Object.entries(fields).filter((field): field is [string, Metadata] => field[1] !== undefined);
  return new MetadataNode(
    given.map(([, value]) => value),
    isDistinct,
    tag,
    given.map(([name]) => name),
  );
}

function nodeOf(type: DebugType): MetadataNode {
  if (type?.node instanceof MetadataNode) return type.node;
  throw new CompileError(`expected a type from a DebugBuilder, but found ${type}`);
}

function counted(value: number, what: string): number {
  if (Number.isInteger(value) && value >= 0 && value < 2 ** 32) return value;
  throw new CompileError(`${what} must be a whole number from 0 up, not ${value}`);
}

/** Describes one source file, and what it includes. Sizes come from the module's data layout. */
export class DebugBuilder {
  private readonly module: Module;
  private readonly directory: string;
  private readonly files = new Map<string, MetadataNode>();
  private readonly unit: MetadataNode;

  /** A debugger looks for relative paths in `directory`, and reads expressions as it does in C. */
  constructor(module: Module, path: string, options: { readonly directory?: string; readonly producer?: string } = {}) {
    const { namedMetadata } = module;
    const append = (name: string, node: MetadataNode): unknown =>
      namedMetadata.set(name, [...(namedMetadata.get(name) ?? []), node]);
    this.module = module;
    this.directory = options.directory ?? "";
    const [language, emissionKind] = [literal("DW_LANG_C99"), literal("FullDebug")];
    const fields = {
      language,
      file: this.fileAt(path),
      producer: options.producer,
      emissionKind,
      globals: new MetadataNode(),
    };
    this.unit = describe("DICompileUnit", fields, true);
    append("llvm.dbg.cu", this.unit);
    for (const [name, version] of Object.entries({ "Debug Info Version": 3, "Dwarf Version": 5 })) {
      const flag = new MetadataNode([constants.int(types.i32, 2), name, constants.int(types.i32, version)]);
      if (module.flag(name) === undefined) append("llvm.module.flags", flag);
    }
  }

  /** A number, character or truth value that is held as `type`. */
  basicType(
    name: string,
    type: Type,
    encoding: (typeof ENCODINGS)[number] = type?.kind === "float" ? "float" : "signed",
  ): DebugType {
    if (type?.kind !== "int" && type?.kind !== "float")
      throw new CompileError(`${name} must be an integer or a float, not ${type}`);
    if (!ENCODINGS.includes(encoding))
      throw new CompileError(`an encoding is one of ${ENCODINGS.join(", ")}, not ${encoding}`);
    const size = this.module.dataLayout.sizeOf(type) * 8;
    return { node: describe("DIBasicType", { name, size, encoding: literal(`DW_ATE_${encoding}`) }) };
  }

  /** A pointer to `target`, or to anything. */
  pointerType(target?: DebugType): DebugType {
    const [baseType, size] = [
      target === undefined ? null : nodeOf(target),
      this.module.dataLayout.sizeOf(types.ptr) * 8,
    ];
    return { node: describe("DIDerivedType", { tag: literal("DW_TAG_pointer_type"), baseType, size }) };
  }

  arrayType(element: DebugType, length: number): DebugType {
    const elements = new MetadataNode([describe("DISubrange", { count: counted(length, "a length") })]);
    const [baseType, size] = [nodeOf(element), debugSizeOf(nodeOf(element)) * length];
    return { node: describe("DICompositeType", { tag: literal("DW_TAG_array_type"), baseType, size, elements }) };
  }

  /** Numbers of the type `base` that have names. */
  enumType(name: string, base: DebugType, values: Readonly<Record<string, number | bigint>>): DebugType {
    const elements = new MetadataNode(
      Object.entries(values).map(([name, value]) =>
        describe("DIEnumerator", { name, value: literal(String(BigInt(value))) }),
      ),
    );
    const [baseType, size] = [nodeOf(base), debugSizeOf(nodeOf(base))];
    return {
      node: describe("DICompositeType", { tag: literal("DW_TAG_enumeration_type"), name, baseType, size, elements }),
    };
  }

  /** A record that is laid out as `type`. `members` names each field in order, and is given the record to point to. */
  structType(name: string, type: Type, members: (self: DebugType) => Readonly<Record<string, DebugType>>): DebugType {
    if (type?.kind !== "struct") throw new CompileError(`${name} must be a struct, not ${type}`);
    const { dataLayout } = this.module;
    const [elements, offsets] = [new MetadataNode(), dataLayout.fieldOffsets(type)];
    const fields = { tag: literal("DW_TAG_structure_type"), name, size: dataLayout.sizeOf(type) * 8, elements };
    const scope = describe("DICompositeType", fields, true);
    const listed = Object.entries(members({ node: scope }));
    if (listed.length !== type.fields.length) {
      throw new CompileError(`${type} has ${type.fields.length} fields, but ${name} names ${listed.length}`);
    }
    elements.operands = listed.map(([member, memberType], index) => {
      const [baseType, size, offset] = [nodeOf(memberType), debugSizeOf(nodeOf(memberType)), offsets[index] * 8];
      requireRoom(`${name}.${member}`, size, type.fields[index], this.module);
      return describe("DIDerivedType", { tag: literal("DW_TAG_member"), name: member, scope, baseType, size, offset });
    });
    return { node: scope };
  }

  /** Says which variable of the source a global is. */
  global(variable: GlobalVariable, name: string, type: DebugType, place: SourcePlace): void {
    requireRoom(name, debugSizeOf(nodeOf(type)), variable.valueType, this.module);
    const linkage = { isLocal: literal(String(variable.hasLocalLinkage)), isDefinition: literal("true") };
    const fields = { name, scope: this.unit, ...this.placeOf(place, this.unit), type: nodeOf(type), ...linkage };
    const expr = new DebugExpression().toNode();
    const node = describe("DIGlobalVariableExpression", { var: describe("DIGlobalVariable", fields, true), expr });
    variable.setMetadata("dbg", node);
    this.unit.node("globals")!.operands.push(node);
  }

  /** Says which function of the source `fn` is, and returns the scope of its body. */
  function(fn: IrFunction, name: string, place: SourcePlace, result?: DebugType): DebugScope {
    if (fn.getMetadata("dbg") !== undefined) throw new CompileError(`@${fn.name} is described already`);
    const { file, line } = this.placeOf(place, this.unit);
    const type = describe("DISubroutineType", {
      types: new MetadataNode([result === undefined ? null : nodeOf(result)]),
    });
    const spFlags = literal(`${fn.hasLocalLinkage ? "DISPFlagLocalToUnit | " : ""}DISPFlagDefinition`);
    const fields = {
      name,
      scope: file,
      file,
      line,
      type,
      scopeLine: line,
      flags: literal("DIFlagPrototyped"),
      spFlags,
    };
    const node = describe("DISubprogram", { ...fields, unit: this.unit, retainedNodes: new MetadataNode() }, true);
    fn.setMetadata("dbg", node);
    return new DebugScope(this, fn, node);
  }

  /** @internal */
  placeOf(place: SourcePlace, around: MetadataNode): { file: MetadataNode; line: number } {
    const line = counted(place?.line, "a line");
    return { file: place.file === undefined ? around.node("file")! : this.fileAt(place.file), line };
  }

  private fileAt(filename: string): MetadataNode {
    if (typeof filename !== "string")
      throw new CompileError(`expected the path of a source file, but found ${filename}`);
    if (!this.files.has(filename))
      this.files.set(filename, describe("DIFile", { filename, directory: this.directory }));
    return this.files.get(filename)!;
  }
}

/** A debugger would show whatever lies beyond. */
function requireRoom(name: string, bits: number, type: Type, module: Module): void {
  if (bits > module.dataLayout.sizeOf(type) * 8)
    throw new CompileError(`${name} has ${bits} bits, which ${type} cannot hold`);
}

/** The body of a function, or a block in it. */
export class DebugScope {
  private readonly debug: DebugBuilder;
  private readonly fn: IrFunction;
  private readonly node: MetadataNode;

  /** @internal */
  constructor(debug: DebugBuilder, fn: IrFunction, node: MetadataNode) {
    this.debug = debug;
    this.fn = fn;
    this.node = node;
  }

  /** A location in this scope, for `Builder.location`. */
  at(line: number, column = 0): MetadataNode {
    return describe("DILocation", {
      line: counted(line, "a line"),
      column: counted(column, "a column"),
      scope: this.node,
    });
  }

  /** A block within this scope, whose variables are seen only from its own locations. */
  block(place: SourcePlace): DebugScope {
    const fields = { scope: this.node, ...this.debug.placeOf(place, this.node) };
    return new DebugScope(this.debug, this.fn, describe("DILexicalBlock", fields, true));
  }

  /** Says that from the builder's place on, a local variable is at `address`, which is most often an `alloca`. */
  variable(builder: Builder, address: Value, name: string, type: DebugType, place: SourcePlace): void {
    this.declare(builder, address, { name, type: nodeOf(type) }, place);
  }

  /** As {@link variable}, for the function's next parameter. */
  parameter(builder: Builder, address: Value, name: string, type: DebugType, place: SourcePlace): void {
    const signature = this.node.node("type")?.node("types");
    if (signature === undefined) throw new CompileError(`the parameter ${name} belongs to a function, not to a block`);
    this.declare(builder, address, { name, arg: signature.operands.length, type: nodeOf(type) }, place);
    signature.operands.push(nodeOf(type));
  }

  private declare(
    builder: Builder,
    address: Value,
    own: { name: string; arg?: number; type: MetadataNode },
    place: SourcePlace,
  ): void {
    const { fn, node } = this;
    if (builder.function !== fn)
      throw new CompileError(`${own.name} is a variable of @${fn.name}, but the builder is elsewhere`);
    if (address?.type?.kind !== "pointer") throw new CompileError(`${own.name} needs an address, not ${address?.type}`);
    if (address.kind === "alloca" && address.count.kind === "int" && address.count.small === 1)
      requireRoom(own.name, debugSizeOf(own.type), address.allocatedType, fn.module);
    const variable = describe("DILocalVariable", { ...own, scope: node, ...this.debug.placeOf(place, node) });
    fn.getMetadata("dbg")!.node("retainedNodes")!.operands.push(variable);
    const record = new DebugRecord("declare", [address, variable, new DebugExpression().toNode(), this.at(place.line)]);
    fn.addDebugRecord(record, builder.position);
  }
}
