// A module: one translation unit, with its globals in the order in which they were added.
import type { CClassifier } from "../c-abi/passing.ts";
import { CompileError, refuseMisspeltKeys, requireOneOf } from "../diagnostics.ts";
import { type Constant, constants } from "./constant.ts";
import { DataLayout } from "./data-layout.ts";
import { IrFunction } from "./function.ts";
import { type Comdat, type Global, GlobalAlias, GlobalVariable, LINKAGES, type Linkage } from "./global.ts";
import { Interner, noteNewModule } from "./interner.ts";
import { mangleType, nameWithOverloads } from "./intrinsics.ts";
import type { MetadataNode } from "./metadata.ts";
import { constantOf, type Literal } from "./operands.ts";
import { type FunctionType, requireType, type Type } from "./type.ts";
import type { Mutable } from "./value.ts";

/** What can be said of a global when it is made. */
export interface GlobalOptions {
  /** `external` by default. */
  readonly linkage?: Linkage;
  readonly addressSpace?: number;
}

/** What can be said of a global variable when it is made. */
export interface VariableOptions extends GlobalOptions {
  /** Without one, the variable is a declaration. */
  readonly initializer?: Literal;
  readonly isReadOnly?: boolean;
}

const MISSPELT = new Map([
  ...["init", "value"].map((key) => [key, "initializer"] as const),
  ...["constant", "isConstant", "readonly", "readOnly"].map((key) => [key, "isReadOnly"] as const),
]);

/** A translation unit. */
export class Module {
  /** The `source_filename`. */
  sourceName: string;
  /** Empty if the module is for whatever target compiles it. */
  triple = "";
  /** It is provisional until the module states a layout or is given its target's. */
  dataLayout: DataLayout = DataLayout.provisional();
  /** How its target passes C's values, for `CSignature`. The driver sets it along with the data layout. */
  classifyC: CClassifier | undefined = undefined;
  /** Module-level assembly, a line an entry. */
  readonly assembly: string[] = [];
  readonly namedMetadata: Map<string, MetadataNode[]> = new Map();
  /** @internal The constants that mention its globals. */
  readonly constants: Interner<number | bigint | string, Constant> = new Interner();
  private readonly byName = new Map<string, Global>();
  private readonly members = new Set<Global>();
  private readonly comdats = new Map<string, Comdat>();
  private readonly strings = new Map<string, readonly [GlobalVariable, Constant]>();
  private suffix = 0;

  constructor(sourceName = "") {
    this.sourceName = sourceName;
    noteNewModule();
  }

  toString(): string {
    return `[module ${JSON.stringify(this.sourceName)}; printModule of @ordo/llvm-ir gives its text]`;
  }

  /** A snapshot of all globals. */
  get globals(): Global[] {
    return [...this.members];
  }

  /** A snapshot of the functions, declarations included. */
  get functions(): IrFunction[] {
    return this.globals.filter((global) => global.kind === "function");
  }

  /** A snapshot of the global variables. */
  get variables(): GlobalVariable[] {
    return this.globals.filter((global) => global.kind === "variable");
  }

  /** A snapshot of the aliases and indirect functions. */
  get aliases(): GlobalAlias[] {
    return this.globals.filter((global) => global instanceof GlobalAlias);
  }

  getGlobal(name: string): Global | undefined {
    return this.byName.get(name);
  }

  getFunction(name: string): IrFunction | undefined {
    const global = this.byName.get(name);
    return global?.kind === "function" ? global : undefined;
  }

  /** `name` if no global has it, and otherwise `name` with a number after it. */
  uniqueName(name: string): string {
    let unique = name;
    while (unique === "" || this.byName.has(unique)) unique = `${name}.${++this.suffix}`;
    return unique;
  }

  /** Adds a function, which is a declaration until it has a block. The name must be free. */
  addFunction(name: string, type: FunctionType, options: GlobalOptions = {}): IrFunction {
    if (type?.kind !== "function") throw new CompileError(`@${name} needs a function type, not ${type}`);
    // It throws if an intrinsic cannot have the type.
    nameWithOverloads(name, type);
    return this.add(new IrFunction(this, name, type, options.addressSpace ?? 0), options);
  }

  /** Adds a global variable. The name must be free. */
  addVariable(name: string, type: Type, options: VariableOptions = {}): GlobalVariable {
    refuseMisspeltKeys(options, MISSPELT, "a variable");
    const variable = new GlobalVariable(
      this,
      name,
      requireType(type, `what @${name} holds`),
      options.addressSpace ?? 0,
    );
    const { initializer } = options;
    const isPlain = typeof initializer !== "object" || Array.isArray(initializer);
    variable.initializer =
      initializer !== undefined && isPlain ? constantOf(type, initializer) : (initializer as Constant);
    variable.isReadOnly = options.isReadOnly ?? false;
    return this.add(variable, options);
  }

  /** A private, read-only global that holds `text` in UTF-8 and a closing zero. Equal texts share one. */
  string(text: string): GlobalVariable {
    const [known, contents] = this.strings.get(text) ?? [];
    const isIntact = known?.isReadOnly && known.linkage === "private" && known.unnamedAddress === "unnamed_addr";
    if (isIntact && known.initializer === contents && known.section === undefined && this.contains(known)) return known;
    const initializer = constants.string(text);
    const options = { initializer, linkage: "private", isReadOnly: true } as const;
    const variable = this.addVariable(this.uniqueName(".str"), initializer.type, options);
    variable.unnamedAddress = "unnamed_addr";
    variable.align = 1;
    this.strings.set(text, [variable, initializer]);
    return variable;
  }

  /** Adds an alias or indirect function for `target`. The name must be free. */
  addAlias(
    kind: GlobalAlias["kind"],
    name: string,
    type: Type,
    target: Constant,
    options: GlobalOptions = {},
  ): GlobalAlias {
    const alias = new GlobalAlias(kind, this, name, type, options.addressSpace ?? 0);
    alias.target = target;
    return this.add(alias, options);
  }

  /** The function of that name, which must have this type, declared now if the module has no such global. */
  declareFunction(name: string, type: FunctionType): IrFunction {
    const fn = this.getFunction(name) ?? this.addFunction(name, type);
    if (fn.functionType === type) return fn;
    throw new CompileError(`@${name} has the type ${fn.functionType}, so it cannot be declared as ${type}`);
  }

  /**
   * What to call for a C function that the program did not ask for: whatever has that name, or else a new declaration.
   * Under `-mregparm` that takes its first words of integers in registers.
   */
  runtimeFunction(name: string, signature: FunctionType): Global {
    const known = this.getGlobal(name);
    if (known !== undefined) return known;
    const fn = this.addFunction(name, signature);
    let left = this.flag("NumRegisterParameters") ?? 0;
    for (const { type, index, attributes } of fn.arguments) {
      if (type.kind !== "int" && type.kind !== "pointer") continue;
      left -= Math.ceil(this.dataLayout.bitsOf(type) / this.dataLayout.pointerBits);
      if (left >= 0) fn.attributes = fn.attributes.withParameter(index, attributes.with("inreg"));
    }
    return fn;
  }

  /**
   * The declaration of `llvm.NAME`, whose full name ends in the types that it is overloaded on. Those follow from
   * `type`, unless the intrinsic is a machine's own.
   */
  declareIntrinsic(name: string, overloads: readonly Type[], type: FunctionType): IrFunction {
    const given = ["llvm", name, ...overloads.map(mangleType)].join(".");
    const known = this.getFunction(given);
    return known?.functionType === type ? known : this.declareFunction(nameWithOverloads(given, type), type);
  }

  /** The comdat of that name, made now if there is none. */
  comdat(name: string): Comdat {
    if (!this.comdats.has(name)) this.comdats.set(name, { name, selection: "any" });
    return this.comdats.get(name)!;
  }

  /** The integer value of an entry in `!llvm.module.flags`, such as `PIC Level`. */
  flag(name: string): number | undefined {
    return this.findFlag(name)?.number(2);
  }

  /** The value of a module flag that is a string. */
  textFlag(name: string): string | undefined {
    return this.findFlag(name)?.text(2);
  }

  private findFlag(name: string): MetadataNode | undefined {
    return this.namedMetadata.get("llvm.module.flags")?.find((node) => node.get(1) === name);
  }

  /** Gives a global another name, which must be free. */
  rename(global: Global, name: string): void {
    this.requireFree(name);
    this.byName.delete(global.name);
    this.byName.set(name, global);
    (global as Mutable<Global>).name = name;
    global.isUnnamed = false;
  }

  /** Whether the global is in this module, and has not been erased. */
  contains(global: Global): boolean {
    return this.members.has(global);
  }

  /** Removes a global, and a function's body with it. Whatever still mentions it must be removed too. */
  erase(global: Global): void {
    if (!this.members.delete(global)) return;
    this.byName.delete(global.name);
    if (global.kind === "function") global.eraseBody();
  }

  /** Lists a global after all the others. */
  moveToEnd(global: Global): void {
    if (this.members.delete(global)) this.members.add(global);
  }

  private requireFree(name: string): void {
    if (typeof name !== "string" || name === "") throw new CompileError("a global needs a name");
    if (this.byName.has(name)) throw new CompileError(`the module already has a global named @${name}`);
  }

  private add<T extends Global>(global: T, { linkage = "external" }: GlobalOptions): T {
    this.requireFree(global.name);
    global.linkage = requireOneOf(linkage, LINKAGES, "a linkage");
    this.byName.set(global.name, global);
    this.members.add(global);
    return global;
  }
}
