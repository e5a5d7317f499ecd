// The entries for what the source declares: types, namespaces, the signatures of functions, global variables. Each
// node of metadata gets an empty entry when it is first mentioned, and is described later, so nothing recurses.
import { type MetadataNode, sourcePathOf } from "@ordo/core";
import { ENCODINGS, Op, Tag } from "./constants.ts";
import { Entry } from "./entries.ts";
import { step } from "./programs.ts";

/** The tag of each kind of node that has no `tag:` of its own. */
const TAGS: Readonly<Record<string, keyof typeof Tag | undefined>> = {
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

/** One node of these kinds may be in the lists of several types. */
const SHARED = /^DI(?:Enumerator|Subrange|Template)/;
const ACCESS = ["Public", "Protected", "Private"];
const MAX_SCOPE_DEPTH = 10_000;

/** The nodes in the tuple that a field holds. */
export function listOf(node: MetadataNode | undefined, field: string): MetadataNode[] {
  const tuple = node?.node(field);
  return tuple?.operands.flatMap((_, index) => tuple.node(index) ?? []) ?? [];
}

/** Whether a node has `DIFlagNAME` or `DISPFlagNAME`. */
export function hasFlag(node: MetadataNode, name: string): boolean {
  const flags = `${node.text("flags")} ${node.text("spFlags")} `;
  return flags.includes(`Flag${name} `);
}

/** A field that holds an integer of any size, in any of its spellings. */
function integerOf(node: MetadataNode, field: string): bigint | undefined {
  const operand = node.get(field);
  if (typeof operand === "object" && operand?.kind === "int")
    return operand.type.bits > 1 ? operand.signed : operand.value;
  const text = node.text(field) ?? String(node.number(field));
  return /^-?\d+$/.test(text) ? BigInt.asIntN(64, BigInt(text)) : undefined;
}

/** The declarations of one unit. */
export class Declarations {
  readonly root: Entry = new Entry(Tag.compile_unit);
  /** The entry of each local variable that has only one, such as the length of an array. */
  readonly locals: Map<MetadataNode | undefined, Entry> = new Map();
  private readonly files: Map<string, number>;
  private readonly entries = new Map<MetadataNode, Entry>();
  private readonly pending: (readonly [MetadataNode, Entry])[] = [];

  /** `files` numbers the paths of the module, and is added to. */
  constructor(files: Map<string, number>) {
    this.files = files;
  }

  fileOf(node: MetadataNode | undefined): number | undefined {
    if (node?.node("file") === undefined) return undefined;
    const path = sourcePathOf(node.node("file"));
    if (!this.files.has(path)) this.files.set(path, this.files.size + 1);
    return this.files.get(path);
  }

  /** The entry for a node, unless it is of a kind that DWARF has no use for here. */
  entryOf(node: MetadataNode | undefined): Entry | undefined {
    if (node === undefined || this.entries.has(node)) return node && this.entries.get(node);
    const name = node.text("tag")?.slice("DW_TAG_".length) ?? TAGS[node.tag] ?? "";
    if (!Object.hasOwn(Tag, name)) return undefined;
    const entry = new Entry(Tag[name as keyof typeof Tag]);
    if (!SHARED.test(node.tag)) this.entries.set(node, entry);
    this.pending.push([node, entry]);
    return entry;
  }

  /** Gives an entry the name, place and type that a node states. */
  name(entry: Entry, node: MetadataNode): Entry {
    const line = node.number("line") || undefined;
    const type =
      node.tag === "DISubprogram" || node.tag === "DISubroutineType"
        ? resultOf(node)
        : (node.node("type") ?? node.node("baseType"));
    return entry.set({
      name: node.text("name"),
      linkage_name: node.text("linkageName"),
      decl_file: line && this.fileOf(node),
      decl_line: line,
      type: this.entryOf(type),
      artificial: hasFlag(node, "Artificial"),
    });
  }

  /** Describes every node that has been mentioned, and those that they mention. */
  finish(): void {
    for (const [node, entry] of this.pending) {
      if (!entry.hasParent) this.scopeOf(node).adopt(entry);
      const declaration = this.entryOf(node.node("declaration"));
      if (declaration === undefined) this.describe(node, entry);
      else entry.set({ specification: declaration, linkage_name: node.text("linkageName") });
      for (const parameter of listOf(node, "templateParams")) this.addChild(entry, parameter);
    }
    this.pending.length = 0;
  }

  /** A definition that has a declaration stands at the top, and what a block declares stands in its function. */
  private scopeOf(node: MetadataNode): Entry {
    let scope = node.node("declaration") ? undefined : node.node("scope");
    for (let depth = 0; scope?.tag.startsWith("DILexicalBlock") && depth < MAX_SCOPE_DEPTH; depth++)
      scope = scope.node("scope");
    return (scope !== node && this.entryOf(scope)) || this.root;
  }

  private addChild(parent: Entry, node: MetadataNode): void {
    const child = this.entryOf(node);
    if (child !== undefined) parent.adopt(child);
  }

  private describe(node: MetadataNode, entry: Entry): void {
    this.name(entry, node).set({
      accessibility: ACCESS.findIndex((name) => hasFlag(node, name)) + 1 || undefined,
      alignment: node.number("align") ? Math.ceil(node.number("align")! / 8) : undefined,
      prototyped: node.tag === "DISubroutineType" ? !isUnprototyped(node) : hasFlag(node, "Prototyped"),
      export_symbols: node.text("exportSymbols") === "true" || hasFlag(node, "ExportSymbols"),
      import: this.entryOf(node.node("entity")),
    });
    if (node.tag === "DISubprogram") this.describeFunction(node, entry);
    else if (node.tag === "DISubroutineType") this.addParameters(node, entry);
    else if (node.tag === "DIGlobalVariable") {
      entry.set({ external: node.text("isLocal") !== "true", declaration: node.text("isDefinition") === "false" });
    } else if (node.tag === "DISubrange") this.describeBounds(node, entry);
    else if (hasFlag(node, "StaticMember"))
      entry.set({ external: true, declaration: true, const_value: integerOf(node, "extraData") });
    else if (entry.tag === Tag.member || entry.tag === Tag.inheritance) describeMember(node, entry);
    else this.describeType(node, entry);
  }

  private describeType(node: MetadataNode, entry: Entry): void {
    const isDeclaration = hasFlag(node, "FwdDecl");
    const hasSize =
      node.number("size") !== undefined || (node.tag === "DICompositeType" && entry.tag !== Tag.array_type);
    const isPointerToMember = entry.tag === Tag.ptr_to_member_type;
    const passing = hasFlag(node, "TypePassByValue") ? 5 : hasFlag(node, "TypePassByReference") ? 4 : undefined;
    const discriminant = this.entryOf(node.node("discriminator"));
    entry.set({
      byte_size:
        hasSize && !isDeclaration && !isPointerToMember ? Math.ceil((node.number("size") ?? 0) / 8) : undefined,
      encoding: ENCODINGS.get(node.text("encoding")) ?? node.number("encoding"),
      declaration: isDeclaration,
      const_value: integerOf(node, "value"),
      containing_type: this.entryOf(node.node(isPointerToMember ? "extraData" : "vtableHolder")),
      calling_convention: passing,
      enum_class: hasFlag(node, "EnumClass"),
      GNU_vector: hasFlag(node, "Vector"),
      discr: discriminant && entry.adopt(discriminant),
    });
    for (const element of [...listOf(node, "elements"), ...listOf(node, "value")]) {
      if (entry.tag !== Tag.variant_part) this.addChild(entry, element);
      else
        this.addChild(
          entry.adopt(new Entry(Tag.variant).set({ discr_value: unsignedOf(element, "extraData") })),
          element,
        );
    }
  }

  private describeBounds(node: MetadataNode, entry: Entry): void {
    const bound = (field: string): bigint | Entry | undefined =>
      integerOf(node, field) ?? this.locals.get(node.node(field));
    const count = bound("count");
    entry.set({
      count: count === -1n ? undefined : count,
      lower_bound: bound("lowerBound"),
      upper_bound: bound("upperBound"),
    });
  }

  private describeFunction(node: MetadataNode, entry: Entry): void {
    const isDeclaration = !hasFlag(node, "Definition") && node.text("isDefinition") !== "true";
    const virtuality = hasFlag(node, "PureVirtual") ? 2 : hasFlag(node, "Virtual") ? 1 : undefined;
    entry.set({
      declaration: isDeclaration,
      external: !hasFlag(node, "LocalToUnit") && node.text("isLocal") !== "true",
      noreturn: hasFlag(node, "NoReturn"),
      main_subprogram: hasFlag(node, "MainSubprogram"),
      virtuality,
      vtable_elem_location: virtuality && step(Op.constu, node.number("virtualIndex") ?? 0),
      containing_type: virtuality && this.entryOf(node.node("containingType")),
    });
    if (isDeclaration) this.addParameters(node.node("type"), entry);
  }

  private addParameters(signature: MetadataNode | undefined, entry: Entry): void {
    const types = signature?.node("types");
    for (let index = 1; types !== undefined && index < types.operands.length; index++) {
      const type = types.node(index);
      const parameter = entry.adopt(new Entry(type === undefined ? Tag.unspecified_parameters : Tag.formal_parameter));
      if (type !== undefined) parameter.set({ type: this.entryOf(type), artificial: hasFlag(type, "Artificial") });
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

function describeMember(node: MetadataNode, entry: Entry): void {
  const offset = node.number("offset") ?? 0;
  if (hasFlag(node, "BitField")) entry.set({ bit_size: node.number("size") ?? 0, data_bit_offset: offset });
  else if (!hasFlag(node, "Virtual")) entry.set({ data_member_location: Math.floor(offset / 8) });
  else {
    // The object's virtual table holds the distance to a virtual base, so many bytes before its start.
    const program = [Op.dup, Op.deref, ...step(Op.constu, offset), Op.minus, Op.deref, Op.plus];
    entry.set({ data_member_location: program, virtuality: 1 });
  }
}
