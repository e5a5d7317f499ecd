// The entries for what the source declares: types, namespaces, the signatures of functions, global variables. Each
// node of metadata gets an empty entry when it is first mentioned, and is described later, so nothing recurses.
import { MetadataNode, sourcePathOf } from "@ordo/core";
import { Attribute, ENCODINGS, Op, Tag } from "./constants.ts";
import { Entry, type Unit } from "./entries.ts";
import { step } from "./programs.ts";

/** The tag of each kind of node that has no `tag:` of its own. */
const TAGS: Readonly<Record<string, keyof typeof Tag>> = {
  DIBasicType: "base_type",
  DISubroutineType: "subroutine_type",
  DIEnumerator: "enumerator",
  DISubrange: "subrange_type",
  DINamespace: "namespace",
  DIModule: "module",
  DISubprogram: "subprogram",
  DIGlobalVariable: "variable",
  DITemplateTypeParameter: "template_type_parameter",
  DITemplateValueParameter: "template_value_parameter",
};

/** By the `tag:` of a node, or else by its kind. */
const TAG_NUMBERS: ReadonlyMap<string, number> = new Map([
  ...Object.entries(Tag).map(([name, tag]) => [`DW_TAG_${name}`, tag] as const),
  ...Object.entries(TAGS).map(([kind, name]) => [kind, Tag[name]] as const),
]);

/** One node of these kinds may be in the lists of several types. */
const SHARED: ReadonlySet<string> = new Set([
  "DIEnumerator",
  "DISubrange",
  "DISubrangeType",
  "DITemplateTypeParameter",
  "DITemplateValueParameter",
]);
const ACCESS = ["Public", "Protected", "Private"];
const MAX_SCOPE_DEPTH = 10_000;
const NO_NODES: readonly MetadataNode[] = [];

/** The nodes in the tuple that a field holds. */
export function listOf(node: MetadataNode | undefined, field: string): readonly MetadataNode[] {
  return node?.node(field)?.operands.filter((operand) => operand instanceof MetadataNode) ?? NO_NODES;
}

/** The names in a node's `DIFlagNAME | DISPFlagNAME`. */
type Flags = ReadonlySet<string>;

const NO_FLAGS: Flags = new Set();

/** A field that holds an integer of any size, in any of its spellings. */
function integerOf(node: MetadataNode, field: string): bigint | undefined {
  const operand = node.get(field);
  if (typeof operand === "object" && operand?.kind === "int")
    return operand.type.bits > 1 ? operand.signed : operand.value;
  if (operand === undefined) return undefined;
  const text = node.text(field) ?? String(node.number(field));
  return /^-?\d+$/.test(text) ? BigInt.asIntN(64, BigInt(text)) : undefined;
}

/** The declarations of one unit. */
export class Declarations {
  readonly unit: Unit;
  /** The entry of each local variable that has only one, such as the length of an array. */
  readonly locals: Map<MetadataNode | undefined, Entry> = new Map();
  private readonly files: Map<string, number>;
  private readonly entries = new Map<MetadataNode, Entry>();
  private readonly fileNumbers = new Map<MetadataNode, number>();
  /** By their spelling. */
  private readonly flags = new Map<string, Flags>();
  /** The nodes that are yet to be described, and the entry of each. */
  private readonly pendingNodes: MetadataNode[] = [];
  private readonly pendingEntries: Entry[] = [];

  /** `files` numbers the paths of the module, and is added to. */
  constructor(unit: Unit, files: Map<string, number>) {
    this.unit = unit;
    this.files = files;
  }

  fileOf(node: MetadataNode | undefined): number | undefined {
    const file = node?.node("file");
    if (file === undefined) return undefined;
    if (!this.fileNumbers.has(file)) {
      const path = sourcePathOf(file);
      if (!this.files.has(path)) this.files.set(path, this.files.size + 1);
      this.fileNumbers.set(file, this.files.get(path)!);
    }
    return this.fileNumbers.get(file);
  }

  private flagsOf(node: MetadataNode, field: "flags" | "spFlags" = "flags"): Flags {
    const text = node.text(field);
    if (text === undefined) return NO_FLAGS;
    if (!this.flags.has(text)) this.flags.set(text, new Set(text.match(/(?<=Flag)\w+/g)));
    return this.flags.get(text)!;
  }

  /** The entry for a node, unless it is of a kind that DWARF has no use for here. */
  entryOf(node: MetadataNode | undefined): Entry | undefined {
    const known = node && this.entries.get(node);
    if (node === undefined || known !== undefined) return known;
    const tag = TAG_NUMBERS.get(node.text("tag") ?? node.tag);
    if (tag === undefined) return undefined;
    const entry = new Entry(this.unit, tag);
    if (!SHARED.has(node.tag)) this.entries.set(node, entry);
    this.pendingNodes.push(node);
    this.pendingEntries.push(entry);
    return entry;
  }

  /** Gives an entry the name, place and type that a node states. */
  name(entry: Entry, node: MetadataNode): Entry {
    const line = node.number("line") || undefined;
    const type =
      node.tag === "DISubprogram" || node.tag === "DISubroutineType"
        ? resultOf(node)
        : (node.node("type") ?? node.node("baseType"));
    return entry
      .set(Attribute.name, node.text("name"))
      .set(Attribute.linkage_name, node.text("linkageName"))
      .set(Attribute.decl_file, line && this.fileOf(node))
      .set(Attribute.decl_line, line)
      .set(Attribute.type, this.entryOf(type))
      .set(Attribute.artificial, this.flagsOf(node).has("Artificial"));
  }

  /** Describes every node that has been mentioned, and those that they mention. */
  finish(): void {
    for (let index = 0; index < this.pendingNodes.length; index++) {
      const node = this.pendingNodes[index];
      const entry = this.pendingEntries[index];
      if (!entry.hasParent) this.scopeOf(node).adopt(entry);
      const declaration = this.entryOf(node.node("declaration"));
      if (declaration === undefined) this.describe(node, entry);
      else entry.set(Attribute.specification, declaration).set(Attribute.linkage_name, node.text("linkageName"));
      for (const parameter of listOf(node, "templateParams")) this.addChild(entry, parameter);
    }
  }

  /** A definition that has a declaration stands at the top, and what a block declares stands in its function. */
  private scopeOf(node: MetadataNode): Entry {
    let scope = node.node("declaration") ? undefined : node.node("scope");
    for (let depth = 0; scope?.tag.startsWith("DILexicalBlock") && depth < MAX_SCOPE_DEPTH; depth++)
      scope = scope.node("scope");
    return (scope !== node && this.entryOf(scope)) || this.unit.root;
  }

  private addChild(parent: Entry, node: MetadataNode): void {
    const child = this.entryOf(node);
    if (child !== undefined) parent.adopt(child);
  }

  private describe(node: MetadataNode, entry: Entry): void {
    const flags = this.flagsOf(node);
    this.name(entry, node)
      .set(
        Attribute.accessibility,
        flags === NO_FLAGS ? undefined : ACCESS.findIndex((name) => flags.has(name)) + 1 || undefined,
      )
      .set(Attribute.alignment, Math.ceil((node.number("align") ?? 0) / 8) || undefined)
      .set(Attribute.prototyped, node.tag === "DISubroutineType" ? !isUnprototyped(node) : flags.has("Prototyped"))
      .set(Attribute.export_symbols, node.text("exportSymbols") === "true" || flags.has("ExportSymbols"))
      .set(Attribute.import, this.entryOf(node.node("entity")));
    if (node.tag === "DISubprogram") this.describeFunction(node, entry);
    else if (node.tag === "DISubroutineType") this.addParameters(node, entry);
    else if (node.tag === "DIGlobalVariable") {
      entry
        .set(Attribute.external, node.text("isLocal") !== "true")
        .set(Attribute.declaration, node.text("isDefinition") === "false");
    } else if (node.tag === "DISubrange") this.describeBounds(node, entry);
    else if (flags.has("StaticMember"))
      entry
        .set(Attribute.external, true)
        .set(Attribute.declaration, true)
        .set(Attribute.const_value, integerOf(node, "extraData"));
    else if (entry.tag === Tag.member || entry.tag === Tag.inheritance) describeMember(node, flags, entry);
    else this.describeType(node, flags, entry);
  }

  private describeType(node: MetadataNode, flags: Flags, entry: Entry): void {
    const isDeclaration = flags.has("FwdDecl");
    const hasSize =
      node.number("size") !== undefined || (node.tag === "DICompositeType" && entry.tag !== Tag.array_type);
    const isPointerToMember = entry.tag === Tag.ptr_to_member_type;
    const passing = flags.has("TypePassByValue") ? 5 : flags.has("TypePassByReference") ? 4 : undefined;
    const discriminant = this.entryOf(node.node("discriminator"));
    entry
      .set(
        Attribute.byte_size,
        hasSize && !isDeclaration && !isPointerToMember ? Math.ceil((node.number("size") ?? 0) / 8) : undefined,
      )
      .set(Attribute.encoding, ENCODINGS.get(node.text("encoding")) ?? node.number("encoding"))
      .set(Attribute.declaration, isDeclaration)
      .set(Attribute.const_value, integerOf(node, "value"))
      .set(Attribute.containing_type, this.entryOf(node.node(isPointerToMember ? "extraData" : "vtableHolder")))
      .set(Attribute.calling_convention, passing)
      .set(Attribute.enum_class, flags.has("EnumClass"))
      .set(Attribute.GNU_vector, flags.has("Vector"))
      .set(Attribute.discr, discriminant && entry.adopt(discriminant));
    for (const element of listOf(node, "elements")) {
      const isVariant = entry.tag === Tag.variant_part;
      const parent = isVariant
        ? entry.addChild(Tag.variant).set(Attribute.discr_value, unsignedOf(element, "extraData"))
        : entry;
      this.addChild(parent, element);
    }
    for (const element of listOf(node, "value")) this.addChild(entry, element);
  }

  private describeBounds(node: MetadataNode, entry: Entry): void {
    const bound = (field: string): bigint | Entry | undefined =>
      integerOf(node, field) ?? this.locals.get(node.node(field));
    const count = bound("count");
    entry
      .set(Attribute.count, count === -1n ? undefined : count)
      .set(Attribute.lower_bound, bound("lowerBound"))
      .set(Attribute.upper_bound, bound("upperBound"));
  }

  private describeFunction(node: MetadataNode, entry: Entry): void {
    const flags = this.flagsOf(node, "spFlags");
    const isDeclaration = !flags.has("Definition") && node.text("isDefinition") !== "true";
    const virtuality = flags.has("PureVirtual") ? 2 : flags.has("Virtual") ? 1 : undefined;
    entry
      .set(Attribute.declaration, isDeclaration)
      .set(Attribute.external, !flags.has("LocalToUnit") && node.text("isLocal") !== "true")
      .set(Attribute.noreturn, this.flagsOf(node).has("NoReturn"))
      .set(Attribute.main_subprogram, flags.has("MainSubprogram") || this.flagsOf(node).has("MainSubprogram"))
      .set(Attribute.virtuality, virtuality)
      .set(Attribute.vtable_elem_location, virtuality && step(Op.constu, node.number("virtualIndex") ?? 0))
      .set(Attribute.containing_type, virtuality && this.entryOf(node.node("containingType")));
    if (isDeclaration) this.addParameters(node.node("type"), entry);
  }

  private addParameters(signature: MetadataNode | undefined, entry: Entry): void {
    const types = signature?.node("types");
    for (let index = 1; types !== undefined && index < types.operands.length; index++) {
      const type = types.node(index);
      const parameter = entry.addChild(type === undefined ? Tag.unspecified_parameters : Tag.formal_parameter);
      if (type !== undefined)
        parameter
          .set(Attribute.type, this.entryOf(type))
          .set(Attribute.artificial, this.flagsOf(type).has("Artificial"));
    }
  }
}

/** C's `int f()` has nothing but unspecified parameters. */
function isUnprototyped(signature: MetadataNode): boolean {
  const types = signature.node("types");
  return types?.operands.length === 2 && types.get(1) === null;
}

/** The type that a function, or a type of function, returns. */
export function resultOf(node: MetadataNode): MetadataNode | undefined {
  return (node.node("type") ?? node).node("types")?.node(0);
}

function unsignedOf(node: MetadataNode, field: string): bigint | undefined {
  const operand = node.get(field);
  return typeof operand === "object" && operand?.kind === "int" ? BigInt.asIntN(64, operand.value) : undefined;
}

function describeMember(node: MetadataNode, flags: Flags, entry: Entry): void {
  const offset = node.number("offset") ?? 0;
  if (flags.has("BitField"))
    entry.set(Attribute.bit_size, node.number("size") ?? 0).set(Attribute.data_bit_offset, offset);
  else if (!flags.has("Virtual")) entry.set(Attribute.data_member_location, Math.floor(offset / 8));
  else {
    // The object's virtual table holds the distance to a virtual base, so many bytes before its start.
    const program = [Op.dup, Op.deref, ...step(Op.constu, offset), Op.minus, Op.deref, Op.plus];
    entry.set(Attribute.data_member_location, program).set(Attribute.virtuality, 1);
  }
}
