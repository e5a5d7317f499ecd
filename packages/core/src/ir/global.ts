// Globals: the symbols of a module. Each is a constant, namely its address.
import { CompileError } from "../diagnostics.ts";
import { AttributeSet } from "./attributes.ts";
import { type Constant, noteConstantUse } from "./constant.ts";
import type { IrFunction } from "./function.ts";
import { type Attachment, findAttachment, type MetadataNode, NO_ATTACHMENTS, withAttachment } from "./metadata.ts";
import type { Module } from "./module.ts";
import { Trait } from "./opcodes.ts";
import { type Type, types } from "./type.ts";
import { type Mutable, nextConstantId, ValueBase } from "./value.ts";

/** The ways in which the linker treats a symbol. */
export const LINKAGES = [
  "private",
  "internal",
  "available_externally",
  "linkonce",
  "linkonce_odr",
  "weak",
  "weak_odr",
  "common",
  "appending",
  "extern_weak",
  "external",
] as const;

/** One of those. */
export type Linkage = (typeof LINKAGES)[number];

/** Who outside the linked program or library sees a symbol. */
export type Visibility = "default" | "hidden" | "protected";

/** How a thread-local variable is reached; `none` is an ordinary variable. */
export type ThreadLocalModel = "none" | "generaldynamic" | "localdynamic" | "initialexec" | "localexec";

/** A group of globals that the linker keeps or drops together. */
export interface Comdat {
  readonly name: string;
  selection: "any" | "exactmatch" | "largest" | "nodeduplicate" | "samesize";
}

/** A function, variable, alias or indirect function. */
export type Global = IrFunction | GlobalVariable | GlobalAlias;

/** What every global has. */
export abstract class GlobalBase extends ValueBase {
  readonly module: Module;
  /** Unique in the module, and never empty. Change it with `Module.rename`. */
  readonly name: string;
  /** Whether the text gave it a number and no name. Its `name` is then made up. */
  isUnnamed = false;
  /** The type of what stands at the address. */
  readonly valueType: Type;
  linkage: Linkage = "external";
  visibility: Visibility = "default";
  /** Whether `dso_local` is written; {@link isDsoLocal} adds the cases that imply it. */
  isMarkedDsoLocal = false;
  dllStorage: "" | "dllimport" | "dllexport" = "";
  /** Where the address is not significant: nowhere, in this module, or anywhere. */
  unnamedAddress: "" | "local_unnamed_addr" | "unnamed_addr" = "";
  threadLocal: ThreadLocalModel = "none";
  section: string | undefined = undefined;
  partition: string | undefined = undefined;
  comdat: Comdat | undefined = undefined;
  /** In bytes; 0 if none is given. */
  align = 0;
  /** The attached metadata. One name may occur several times. */
  attachments: readonly Attachment[] = NO_ATTACHMENTS;
  /**
   * Whether a constant, an initializer or an alias has ever mentioned it. The use list shows only instructions that
   * have it as an operand, so it is complete only while this is false.
   */
  readonly isUsedInConstant: boolean = false;

  /** @internal */
  constructor(kind: string, module: Module, name: string, valueType: Type, addressSpace: number) {
    super();
    const self = this as Mutable<ValueBase>;
    self.kind = kind;
    self.type = addressSpace === 0 ? types.ptr : types.pointer(addressSpace);
    self.id = nextConstantId();
    self.traits = Trait.Constant | Trait.Global;
    self.firstUse = null;
    this.module = module;
    this.name = name;
    this.valueType = valueType;
  }

  override isConstant(): this is Constant {
    return true;
  }

  override isGlobal(): this is Global {
    return true;
  }

  /** Whether another module defines it. */
  abstract get isDeclaration(): boolean;

  /** Whether no other module can name it. */
  get hasLocalLinkage(): boolean {
    return this.linkage === "internal" || this.linkage === "private";
  }

  /** Whether it is known to be defined in the program or library that this module becomes part of. */
  get isDsoLocal(): boolean {
    if (this.isMarkedDsoLocal || this.hasLocalLinkage) return true;
    return this.visibility !== "default" && this.linkage !== "extern_weak";
  }

  /** Whether the linker may replace it with a definition that behaves differently, so that its own says nothing. */
  get isInterposable(): boolean {
    const { linkage } = this;
    if (linkage === "weak" || linkage === "linkonce" || linkage === "common" || linkage === "extern_weak") return true;
    return linkage === "external" && !this.isDsoLocal && Boolean(this.module.flag("SemanticInterposition"));
  }

  /** Whether this very definition is the one that runs. An `_odr` one may give way to a less optimized equivalent. */
  get hasExactDefinition(): boolean {
    return !this.isDeclaration && !this.isInterposable && (this.linkage === "external" || this.hasLocalLinkage);
  }

  /** Whether the definition may be dropped when nothing in the module uses it. */
  get isDiscardable(): boolean {
    return this.hasLocalLinkage || this.linkage.startsWith("linkonce") || this.linkage === "available_externally";
  }

  getMetadata(name: string): MetadataNode | undefined {
    return findAttachment(this.attachments, name);
  }

  /** Attaches a node, or with `undefined` removes it. */
  setMetadata(name: string, node: MetadataNode | undefined): void {
    this.attachments = withAttachment(this.attachments, name, node);
  }
}

/** A global variable. Make one with `Module.addVariable`. */
export class GlobalVariable extends GlobalBase {
  declare readonly kind: "variable";
  /** Whether it is never written: `constant` in the text. */
  isReadOnly = false;
  isExternallyInitialized = false;
  attributes: AttributeSet = AttributeSet.empty;
  /** Properties that only other tools read, such as `no_sanitize_address`, as they are spelled. */
  annotations: readonly string[] = [];
  private contents: Constant | undefined = undefined;

  /** @internal */
  constructor(module: Module, name: string, valueType: Type, addressSpace: number) {
    super("variable", module, name, valueType, addressSpace);
  }

  get initializer(): Constant | undefined {
    return this.contents;
  }

  set initializer(initializer: Constant | undefined) {
    if (initializer !== undefined) {
      if (initializer.type !== this.valueType) {
        throw new CompileError(`@${this.name} holds ${this.valueType}, but its initializer is ${initializer.type}`);
      }
      noteConstantUse(initializer);
    }
    this.contents = initializer;
  }

  get isDeclaration(): boolean {
    return this.contents === undefined;
  }

  /** The initializer, if the variable is sure to hold it when the program starts. */
  get definiteInitializer(): Constant | undefined {
    const isSure = !this.isInterposable && !this.isExternallyInitialized && this.linkage !== "appending";
    return isSure ? this.contents : undefined;
  }
}

/** A second name for an address, or, as an `ifunc`, a function that a resolver picks when the program loads. */
export class GlobalAlias extends GlobalBase {
  declare readonly kind: "alias" | "ifunc";
  private aliasee: Constant = null!;

  /** The address that an alias names, or the resolver of an `ifunc`. */
  get target(): Constant {
    return this.aliasee;
  }

  set target(target: Constant) {
    noteConstantUse(target);
    this.aliasee = target;
  }

  get isDeclaration(): boolean {
    return false;
  }
}
