// Reading a module. Anything at the top level may be mentioned before it is defined, so the reader first skims the
// file for where its types, attribute groups and globals begin, and makes those. Then it reads the file in order.
import { type Comdat, CompileError, DataLayout, type Module, moduleFlagsProblem, verifyGlobal } from "@ordo/core";
import { skipUseListOrder } from "./body.ts";
import { GlobalReader, type Rest } from "./globals.ts";
import { Grammar } from "./grammar.ts";
import { Token } from "./lexer.ts";
import { Source } from "./source.ts";

/** How to read a module. */
export interface ParseOptions {
  /** The name of the input in errors. */
  readonly fileName?: string;
}

/** An entity that was read ahead up to `resume`. */
interface ReadAhead {
  readonly resume: number;
  readonly rest?: Rest;
}

class ModuleReader {
  private readonly grammar: Grammar;
  private readonly globals: GlobalReader;
  /** By the offset at which each begins. */
  private readonly readAhead = new Map<number, ReadAhead>();
  private readonly comdats = new Set<Comdat>();
  private flagsStart = 0;

  constructor(grammar: Grammar) {
    this.grammar = grammar;
    this.globals = new GlobalReader(grammar);
  }

  read(): void {
    const { cursor, types, attributes, metadata, values } = this.grammar;
    const { groups, globals } = this.skim();
    types.defineAll();
    for (const start of groups) {
      cursor.seek(start);
      attributes.readGroup();
      this.readAhead.set(start, { resume: cursor.start });
    }
    for (const start of globals) {
      cursor.seek(start);
      const rest = this.globals.readHead();
      this.readAhead.set(start, { resume: cursor.start, rest });
    }
    const defined = [];
    for (cursor.seek(0); !cursor.is(Token.End); ) {
      const { start } = cursor;
      const entity = this.readAhead.get(start);
      if (entity === undefined) this.readEntity();
      else cursor.seek(entity.resume);
      if (entity?.rest) defined.push({ global: entity.rest(), start });
    }
    metadata.requireComplete();
    for (const scope of values.scopes.values()) scope.requireComplete();
    for (const { global, start } of defined) {
      const fault = verifyGlobal(global);
      if (fault) throw cursor.error(fault.message, start);
      const { comdat } = global;
      if (comdat && !this.comdats.has(comdat)) throw cursor.error(`the comdat $${comdat.name} is not defined`, start);
    }
    this.globals.bodies.verifyAttachments();
    const problem = moduleFlagsProblem(this.grammar.module);
    if (problem !== undefined) throw cursor.error(problem, this.flagsStart);
  }

  private skim(): { groups: number[]; globals: number[] } {
    const { cursor, types } = this.grammar;
    const found = { groups: [] as number[], globals: [] as number[] };
    // Past a bracket that is never closed it goes token by token, and leaves the error to the grammar.
    let isBalanced = true;
    for (cursor.seek(0); !cursor.is(Token.End); ) {
      const { token, keyword, start, key } = cursor;
      if (keyword === "define" || keyword === "declare") found.globals.push(start);
      else if (keyword === "attributes") found.groups.push(start);
      else if (isBalanced && (token === Token.OpenBrace || token === Token.OpenBracket || token === Token.OpenParen)) {
        const end = cursor.findClosingBracket();
        isBalanced = end >= 0;
        if (isBalanced) cursor.end = end;
      }
      cursor.advance();
      if (token === Token.Global && cursor.is(Token.Equals)) found.globals.push(start);
      if (token === Token.Local && cursor.accept(Token.Equals) && cursor.acceptKeyword("type"))
        types.declare(key, start);
    }
    return found;
  }

  private readEntity(): void {
    const { cursor, module, metadata, types } = this.grammar;
    const typeEnd = cursor.is(Token.Local) ? types.endOf(cursor.key) : undefined;
    if (typeEnd !== undefined && typeEnd > cursor.start) cursor.seek(typeEnd);
    else if (metadata.isAtAttachment) this.readNamedMetadata();
    else if (cursor.is(Token.Metadata)) metadata.readDefinition();
    else if (cursor.is(Token.Comdat)) {
      const comdat = module.comdat(this.globals.readComdatName());
      if (this.comdats.has(comdat)) throw cursor.error(`$${comdat.name} is defined twice`, cursor.previousStart);
      this.comdats.add(comdat);
      cursor.expect(Token.Equals);
      cursor.expectKeyword("comdat");
      comdat.selection = cursor.expectOneOf(["any", "exactmatch", "largest", "nodeduplicate", "samesize"]);
    } else if (cursor.acceptKeyword("source_filename")) module.sourceName = this.readAssigned();
    else if (cursor.acceptKeyword("target")) {
      if (cursor.expectOneOf(["triple", "datalayout"]) === "triple") module.triple = this.readAssigned();
      else this.readDataLayout();
    } else if (cursor.acceptKeyword("module")) {
      cursor.expectKeyword("asm");
      module.assembly.push(cursor.readText());
    } else if (cursor.acceptOneOf(["uselistorder", "uselistorder_bb"])) skipUseListOrder(this.grammar);
    else if (cursor.accept(Token.Caret)) this.skipSummary();
    else throw cursor.expected("a function, a global, a type or metadata");
  }

  private readAssigned(): string {
    this.grammar.cursor.expect(Token.Equals);
    return this.grammar.cursor.readText();
  }

  private readDataLayout(): void {
    const text = this.readAssigned();
    if (text !== "") this.grammar.module.dataLayout = new DataLayout(text);
  }

  private readNamedMetadata(): void {
    const { cursor, module, metadata } = this.grammar;
    const name = cursor.word.text;
    if (name === "llvm.module.flags") this.flagsStart = cursor.start;
    cursor.advance();
    cursor.expect(Token.Equals);
    cursor.expect(Token.Exclaim);
    const nodes = cursor.list(Token.OpenBrace, Token.CloseBrace, () => metadata.readNode());
    module.namedMetadata.set(name, [...(module.namedMetadata.get(name) ?? []), ...nodes]);
  }

  /** Skips `^N = kind: ...`. A ThinLTO summary is derived from the module, and any change outdates it. */
  private skipSummary(): void {
    const { cursor } = this.grammar;
    cursor.readCount();
    cursor.expect(Token.Equals);
    if (!cursor.accept(Token.Label)) throw cursor.expected("a summary entry");
    const end = cursor.is(Token.OpenParen) ? cursor.findClosingBracket() : -1;
    if (end < 0) cursor.readCount();
    else cursor.seek(end);
  }
}

/**
 * Reads and verifies a module in the text form of LLVM 14 to 22. Bytes are UTF-8, or UTF-16 with a byte-order mark.
 * @throws A `CompileError` with the place of the first fault.
 */
export function parseModule(input: string | Uint8Array, { fileName = "<input>" }: ParseOptions = {}): Module {
  const source = new Source(input, fileName);
  const grammar = new Grammar(source);
  try {
    new ModuleReader(grammar).read();
    return grammar.module;
  } catch (error) {
    if (!(error instanceof CompileError)) throw error;
    const location = error.location ?? source.locate(grammar.cursor.previousStart);
    if (grammar.module.globals.length > 0 || !source.looksLikeC)
      throw new CompileError(error.message, { location, notes: error.notes });
    const notes = ["compile it with `ordo cc`, or turn it into IR with `clang -S -emit-llvm`"];
    throw new CompileError("this is C or C++ source, not LLVM IR", { location, notes });
  }
}
