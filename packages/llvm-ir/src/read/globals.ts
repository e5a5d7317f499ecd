// Reading functions, variables and aliases. Each is read in two parts: its head makes the global, and its rest, which
// may mention any other global, is read once all the heads have been.
import {
  AttributeList,
  constants,
  type Global,
  type GlobalAlias,
  type GlobalVariable,
  type IrFunction,
  LINKAGES,
  types,
} from "@ordo/core";
import { BodyReader } from "./body.ts";
import type { NameKey } from "./cursor.ts";
import type { Grammar } from "./grammar.ts";
import { Token } from "./lexer.ts";
import { type ParameterName, ParameterReader } from "./parameters.ts";
import { debugRecordKind, upgradeIntrinsic } from "./upgrade.ts";

const UNNAMED_ADDRESSES = ["unnamed_addr", "local_unnamed_addr"] as const;
const ANNOTATIONS = ["no_sanitize_address", "no_sanitize_hwaddress", "sanitize_memtag", "sanitize_address_dyninit"];

/** What stands before the type of any global. */
type Prefix = Pick<Global, "linkage" | "isMarkedDsoLocal" | "visibility" | "dllStorage">;

function applyPrefix(global: Global, prefix: Prefix): void {
  global.linkage = prefix.linkage;
  global.isMarkedDsoLocal = prefix.isMarkedDsoLocal;
  global.visibility = prefix.visibility;
  global.dllStorage = prefix.dllStorage;
}

/** The second part of reading a global. It starts at the cursor. */
export type Rest = () => Global;

/** Reads the globals of a module. */
export class GlobalReader {
  private readonly grammar: Grammar;
  readonly bodies: BodyReader;
  private readonly parameterLists: ParameterReader;
  private nextNumber = 0;

  constructor(grammar: Grammar) {
    this.grammar = grammar;
    this.bodies = new BodyReader(grammar);
    this.parameterLists = new ParameterReader(grammar);
  }

  /** Reads the head of the global at the cursor. */
  readHead(): Rest {
    const { cursor } = this.grammar;
    if (!cursor.is(Token.Global)) return this.readFunctionHead();
    const { key, start } = cursor;
    cursor.advance();
    cursor.expect(Token.Equals);
    const isDeclaration = cursor.keyword === "external" || cursor.keyword === "extern_weak";
    const prefix = this.readPrefix();
    let threadLocal: Global["threadLocal"] = cursor.acceptKeyword("thread_local") ? "generaldynamic" : "none";
    if (threadLocal !== "none" && cursor.is(Token.OpenParen)) {
      threadLocal = cursor.parenthesized(() => cursor.expectOneOf(["localdynamic", "initialexec", "localexec"]));
    }
    const unnamedAddress = cursor.acceptOneOf(UNNAMED_ADDRESSES) ?? "";
    const addressSpace = cursor.readAddressSpace();
    const isExternallyInitialized = cursor.acceptKeyword("externally_initialized");
    const kind = cursor.expectOneOf(["global", "constant", "alias", "ifunc"]);
    const type = this.grammar.types.read();
    const { module } = this.grammar;
    const global = this.register(key, start, (name) =>
      kind === "alias" || kind === "ifunc"
        ? module.addAlias(kind, name, type, constants.null)
        : module.addVariable(name, type, { addressSpace, isReadOnly: kind === "constant" }),
    );
    applyPrefix(global, prefix);
    global.threadLocal = threadLocal;
    global.unnamedAddress = unnamedAddress;
    if (global.kind !== "variable") return () => this.readAliasRest(global);
    global.isExternallyInitialized = isExternallyInitialized;
    return () => this.readVariableRest(global, isDeclaration);
  }

  private readPrefix(): Prefix {
    const { cursor } = this.grammar;
    return {
      linkage: cursor.acceptOneOf(LINKAGES) ?? "external",
      isMarkedDsoLocal: cursor.acceptOneOf(["dso_local", "dso_preemptable"]) === "dso_local",
      visibility: cursor.acceptOneOf(["default", "hidden", "protected"]) ?? "default",
      dllStorage: cursor.acceptOneOf(["dllimport", "dllexport"]) ?? "",
    };
  }

  private register<T extends Global>(key: NameKey, start: number, make: (name: string) => T): T {
    const { cursor, values, module } = this.grammar;
    if (typeof key === "object") {
      if (key.global !== undefined) throw cursor.error(`@${key.text} is defined twice`, start);
      key.global = make(key.text);
      return key.global as T;
    }
    if (key < this.nextNumber)
      throw cursor.error(`@${key} is already taken; the next number is @${this.nextNumber}`, start);
    this.nextNumber = key + 1;
    const global = make(module.uniqueName(`__unnamed_${key}`));
    global.isUnnamed = true;
    values.numberedGlobals.set(key, global);
    return global;
  }

  /** Reads a property that functions and variables share, if one is at the cursor. */
  private acceptProperty(global: Global): boolean {
    const { cursor, module, metadata } = this.grammar;
    if (cursor.acceptKeyword("section")) global.section = cursor.readText();
    else if (cursor.acceptKeyword("partition")) global.partition = cursor.readText();
    else if (cursor.acceptKeyword("align")) global.align = cursor.readAlignment();
    else if (cursor.acceptKeyword("comdat")) {
      global.comdat = module.comdat(
        cursor.is(Token.OpenParen) ? cursor.parenthesized(() => this.readComdatName()) : global.name,
      );
    } else if (metadata.isAtAttachment && !(global.kind === "function" && this.isAtDefinition())) {
      global.attachments = [...global.attachments, metadata.readAttachment()];
    } else return false;
    return true;
  }

  /** Whether the current name is followed by `=`, and so begins the next entity. */
  private isAtDefinition(): boolean {
    const { cursor } = this.grammar;
    const { start } = cursor;
    cursor.advance();
    const isDefinition = cursor.is(Token.Equals);
    cursor.seek(start);
    return isDefinition;
  }

  readComdatName(): string {
    const { cursor } = this.grammar;
    if (!cursor.is(Token.Comdat) || cursor.isNumbered) throw cursor.expected("a comdat, such as $name");
    const name = cursor.word.text;
    cursor.advance();
    return name;
  }

  private readVariableRest(variable: GlobalVariable, isDeclaration: boolean): Global {
    const { cursor, values, attributes } = this.grammar;
    if (!isDeclaration) variable.initializer = values.readConstant(variable.valueType);
    while (cursor.accept(Token.Comma)) {
      if (this.acceptProperty(variable)) continue;
      const annotation = cursor.acceptKeyword("code_model") ? this.readCodeModel() : cursor.acceptOneOf(ANNOTATIONS);
      if (annotation === undefined) throw cursor.expected("a property such as align or section");
      variable.annotations = [...variable.annotations, annotation];
    }
    variable.attributes = attributes.read(true);
    return variable;
  }

  private readCodeModel(): string {
    const { cursor } = this.grammar;
    const model = cursor.readText();
    if (/^(tiny|small|kernel|medium|large)$/.test(model)) return `code_model "${model}"`;
    throw cursor.error("a code model must be tiny, small, kernel, medium or large", cursor.previousStart);
  }

  private readAliasRest(alias: GlobalAlias): Global {
    const { cursor, values } = this.grammar;
    cursor.expect(Token.Comma);
    // A constant expression stands here without its type.
    alias.target = /^(bitcast|getelementptr|addrspacecast|inttoptr)$/.test(cursor.keyword)
      ? values.readConstant(types.ptr)
      : values.readConstant();
    if (alias.target.type.kind !== "pointer")
      throw cursor.error(`@${alias.name} must stand for an address`, cursor.previousStart);
    while (cursor.accept(Token.Comma)) if (!this.acceptProperty(alias)) throw cursor.expected("a partition");
    return alias;
  }

  private readFunctionHead(): Rest {
    const { cursor, attributes, metadata, module } = this.grammar;
    const isDefinition = cursor.expectOneOf(["define", "declare"]) === "define";
    const attachments = [];
    while (metadata.isAtAttachment) attachments.push(metadata.readAttachment());
    const prefix = this.readPrefix();
    const callingConvention = attributes.readCallingConvention();
    const resultAttributes = attributes.read();
    const result = this.grammar.types.read();
    if (!cursor.is(Token.Global)) throw cursor.expected("the function's name, such as @main");
    const { key, start } = cursor;
    cursor.advance();
    const listStart = cursor.start;
    const { parameters, sets, names, isVariadic } = this.parameterLists.read();
    const unnamedAddress = cursor.acceptOneOf(UNNAMED_ADDRESSES) ?? "";
    const addressSpace = cursor.readAddressSpace();
    const own = attributes.read(true);

    const written = types.function(result, parameters, isVariadic);
    const fn = this.register(key, start, (writtenName) => {
      const { name, type } = upgradeIntrinsic(writtenName, written);
      const twin = name.startsWith("llvm.") ? module.getFunction(name) : undefined;
      return twin?.functionType === type ? twin : module.addFunction(name, type, { addressSpace });
    });
    applyPrefix(fn, prefix);
    fn.callingConvention = callingConvention;
    fn.unnamedAddress = unnamedAddress;
    fn.attachments = attachments;
    // An intrinsic that is declared bare, or in an old form, keeps the attributes that its name implies.
    if (fn.functionType === written && (fn.attributes.function.size === 0 || own.has("memory"))) {
      fn.attributes = new AttributeList(own, resultAttributes, sets);
    }
    return () => {
      // LLVM lists an upgraded intrinsic last, and the same order keeps the two outputs comparable.
      if (typeof key === "object" && (fn.name !== key.text || fn.functionType !== written)) module.moveToEnd(fn);
      return this.readFunctionRest(fn, isDefinition ? names : undefined, listStart);
    };
  }

  private readFunctionRest(
    fn: IrFunction,
    parameters: readonly ParameterName[] | undefined,
    listStart: number,
  ): Global {
    const { cursor, values, attributes, module } = this.grammar;
    while (cursor.token !== Token.OpenBrace) {
      if (cursor.acceptKeyword("gc")) fn.garbageCollector = cursor.readText();
      else if (cursor.acceptKeyword("prefix")) fn.prefix = values.readConstant();
      else if (cursor.acceptKeyword("prologue")) fn.prologue = values.readConstant();
      else if (cursor.acceptKeyword("personality")) fn.personality = values.readConstant();
      else if (!this.acceptProperty(fn)) {
        const late = attributes.read(true);
        if (late.size === 0) break;
        fn.attributes = fn.attributes.withFunction(
          [...late].reduce((set, [name, value]) => set.with(name, value), fn.attributes.function),
        );
      }
    }
    if (parameters !== undefined) this.bodies.read(fn, parameters, listStart);
    else if (debugRecordKind(fn.name) !== undefined) module.erase(fn);
    return fn;
  }
}
