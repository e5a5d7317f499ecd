// Printing what instructions and globals mention: types, values, attributes and metadata. Named types, attribute
// groups and metadata nodes are collected as they are met, so that the module's text can define them afterwards.
import {
  type Attachment,
  type AttributeSet,
  type Constant,
  type ExpressionConstant,
  escapeBytes,
  type Global,
  type IrFunction,
  isZero,
  type Metadata,
  type MetadataNode,
  type Module,
  nameToBytes,
  quoteName,
  type StructType,
  splatOf,
  type Type,
  type Value,
} from "@ordo/core";
import { printFloatLiteral } from "../float-literal.ts";
import { FLAGS_OF, quote } from "../spelling.ts";
import { LocalNames, Namespace } from "./names.ts";

/** The flags of an operation, each after a space. */
export function printFlags(opcode: string, flags: number): string {
  let text = "";
  let left = flags;
  for (const [name, bits] of (flags !== 0 && FLAGS_OF.get(opcode)) || []) {
    if ((left & bits) !== bits) continue;
    text += ` ${name}`;
    left &= ~bits;
  }
  return text;
}

/** The name of an attachment or of named metadata, with its sigil. */
export function printMetadataName(name: string): string {
  const escaped = (character: string): string =>
    Array.from(nameToBytes(character), (byte) => `\\${byte.toString(16).toUpperCase().padStart(2, "0")}`).join("");
  return `!${name.replace(/^\d|[^-\w$.]/gu, escaped)}`;
}

/** Prints the operands of one module. */
export class OperandPrinter {
  /** The named structs met so far, with their spellings. */
  readonly structs: Map<StructType, string> = new Map();
  /** The attribute groups met so far, by their text. */
  readonly groups: Map<string, number> = new Map();
  /** The numbered nodes met so far. */
  readonly nodes: Map<MetadataNode, number> = new Map();
  private readonly module: Module;
  private readonly typeTexts = new Map<Type, string>();
  private readonly typeNames = new Namespace();
  private readonly attributeTexts = new Map<AttributeSet, string>();
  private readonly groupTexts = new Map<AttributeSet, string>();
  private readonly unnamedGlobals = new Map<Global, number>();
  private readonly otherFunctions = new Map<IrFunction, LocalNames>();
  /** The names in the function that is being printed. */
  locals: LocalNames = null!;

  /** `globals` are those of the module, in the order in which they are printed. */
  constructor(module: Module, globals: readonly Global[]) {
    this.module = module;
    for (const global of globals) if (global.isUnnamed) this.unnamedGlobals.set(global, this.unnamedGlobals.size);
  }

  type(type: Type): string {
    let text = this.typeTexts.get(type);
    if (text === undefined) {
      text = this.spellType(type);
      this.typeTexts.set(type, text);
    }
    return text;
  }

  private spellType(type: Type): string {
    if (type.kind === "array") return `[${type.length} x ${this.type(type.element)}]`;
    if (type.kind === "function") {
      const parameters = type.parameters.map((parameter) => this.type(parameter));
      return `${this.type(type.result)} (${[...parameters, ...(type.isVariadic ? ["..."] : [])].join(", ")})`;
    }
    if (type.kind !== "struct") return `${type}`;
    if (type.name === undefined) return this.structBody(type);
    this.structs.set(type, `%${this.typeNames.claim(type.name)}`);
    return this.structs.get(type)!;
  }

  structBody(type: StructType): string {
    return type.isOpaque
      ? "opaque"
      : braces(
          type,
          type.fields.map((field) => this.type(field)),
        );
  }

  typed(value: Value): string {
    return `${this.type(value.type)} ${this.value(value)}`;
  }

  typedList(values: readonly Value[]): string {
    return values.map((value) => this.typed(value)).join(", ");
  }

  value(value: Value): string {
    return value.isConstant() ? this.constant(value) : this.locals.value(value);
  }

  private constant(constant: Constant): string {
    const { type } = constant;
    switch (constant.kind) {
      case "int":
        if (type.bits === 1) return constant.small === 0 ? "false" : "true";
        return `${Number.isNaN(constant.small) ? constant.signed : constant.small}`;
      case "float":
        return printFloatLiteral(constant.bits, constant.type.format, type.bits);
      case "zero":
        return "zeroinitializer";
      case "bytes":
        return `c"${escapeBytes(constant.bytes)}"`;
      case "aggregate": {
        if (isZero(constant)) return "zeroinitializer";
        const lane = splatOf(constant);
        if (lane?.kind === "int" || lane?.kind === "float") return `splat (${this.typed(lane)})`;
        if (type.kind === "struct")
          return braces(
            type,
            constant.elements.map((element) => this.typed(element)),
          );
        return type.kind === "array"
          ? `[${this.typedList(constant.elements)}]`
          : `<${this.typedList(constant.elements)}>`;
      }
      case "expression":
        return this.expression(constant);
      case "blockaddress": {
        const { block } = constant;
        if (!block.isAttached) return "inttoptr (i32 1 to ptr)";
        if (!this.otherFunctions.has(block.function))
          this.otherFunctions.set(block.function, new LocalNames(block.function));
        return `blockaddress(${this.constant(block.function)}, %${this.otherFunctions.get(block.function)!.block(block)})`;
      }
      case "asm": {
        const { text, constraints, hasSideEffects, alignsStack, isIntelDialect, canUnwind } = constant.assembly;
        const words = [
          "asm",
          hasSideEffects && "sideeffect",
          alignsStack && "alignstack",
          isIntelDialect && "inteldialect",
          canUnwind && "unwind",
        ];
        return `${words.filter(Boolean).join(" ")} ${quote(text)}, ${quote(constraints)}`;
      }
      case "metadata":
        return this.metadata(constant.metadata);
      default:
        return constant.isGlobal()
          ? `@${this.unnamedGlobals.get(constant) ?? quoteName(constant.name)}`
          : constant.kind;
    }
  }

  private expression({ opcode, operands, flags, sourceType, inRange, type }: ExpressionConstant): string {
    if (opcode === "dso_local_equivalent" || opcode === "no_cfi") return `${opcode} ${this.constant(operands[0])}`;
    const head = `${opcode}${printFlags(opcode, flags)}${inRange ? ` inrange(${inRange.join(", ")})` : ""}`;
    if (opcode === "getelementptr") return `${head} (${this.type(sourceType)}, ${this.typedList(operands)})`;
    return `${head} (${this.typedList(operands)}${operands.length === 1 ? ` to ${this.type(type)}` : ""})`;
  }

  /** The attributes of a parameter or result, each after a space. */
  attributes(set: AttributeSet): string {
    if (set.size === 0) return "";
    if (!this.attributeTexts.has(set)) this.attributeTexts.set(set, this.spellAttributes(set, false));
    return this.attributeTexts.get(set)!;
  }

  /** The attributes of a function, as a reference to a group after a space. */
  group(set: AttributeSet): string {
    if (set.size === 0) return "";
    if (!this.groupTexts.has(set)) {
      const text = this.spellAttributes(set, true);
      if (!this.groups.has(text)) this.groups.set(text, this.groups.size);
      this.groupTexts.set(set, ` #${this.groups.get(text)}`);
    }
    return this.groupTexts.get(set)!;
  }

  private spellAttributes(set: AttributeSet, isGroup: boolean): string {
    let text = "";
    for (const [name, value] of set) {
      if (name.startsWith('"')) text += ` ${quote(name.slice(1, -1))}${value === true ? "" : `=${quote(`${value}`)}`}`;
      else if (value === true) text += ` ${name}`;
      else if (isGroup && (name === "align" || name === "alignstack")) text += ` ${name}=${value}`;
      else if (name === "align") text += ` align ${value}`;
      else text += ` ${name}(${typeof value === "object" ? this.type(value) : value})`;
    }
    return text;
  }

  attachments(attachments: readonly Attachment[], separator: string): string {
    let text = "";
    for (const { name, node } of attachments) text += `${separator}${printMetadataName(name)} ${this.metadata(node)}`;
    return text;
  }

  metadata(metadata: Metadata): string {
    if (typeof metadata === "string") return `!${quote(metadata)}`;
    if (metadata === null || typeof metadata === "number") return `${metadata}`;
    if (metadata.kind === "literal") return metadata.text;
    // Metadata does not keep a global alive.
    if (metadata.kind !== "node")
      return metadata.isGlobal() && !this.module.contains(metadata) ? "null" : this.typed(metadata);
    const isFlat = metadata.operands.every((operand) => typeof operand !== "object" || operand?.kind !== "node");
    if (metadata.tag === "DIExpression" && isFlat) return this.nodeBody(metadata);
    if (!this.nodes.has(metadata)) this.nodes.set(metadata, this.nodes.size);
    return `!${this.nodes.get(metadata)}`;
  }

  nodeBody({ tag, operands, fieldNames, isDistinct }: MetadataNode): string {
    const prefix = isDistinct ? "distinct " : "";
    if (tag === "") return `${prefix}!{${operands.map((operand) => this.metadata(operand)).join(", ")}}`;
    const fields = operands.map((operand, index) => {
      const text = typeof operand === "string" ? quote(operand) : this.metadata(operand);
      return index < fieldNames.length ? `${fieldNames[index]}: ${text}` : text;
    });
    return `${prefix}!${tag}(${fields.join(", ")})`;
  }
}

function braces(type: StructType, parts: readonly string[]): string {
  const text = parts.length === 0 ? "{}" : `{ ${parts.join(", ")} }`;
  return type.isPacked ? `<${text}>` : text;
}
