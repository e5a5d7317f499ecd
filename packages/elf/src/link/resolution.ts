// Decides which sections are linked and what each global name means. A strong definition beats a common one, which
// beats a weak one, and any of them beats a library's. Of comdat groups with one signature, the first is kept.
import { Archive, isArchive } from "@ordo/assembler";
import {
  type ElfMachine,
  type ElfObject,
  type ElfSection,
  type ElfSymbol,
  SectionFlag,
  type SectionGroup,
  SectionType,
  SpecialSection,
  SymbolBinding,
  SymbolVisibility,
} from "../object/model.ts";
import { readObject } from "../object/read.ts";
import { fileTypeFor } from "../object/reader.ts";
import { FileType } from "../object/records.ts";
import { decodeName, LinkError, type LinkFile, type LinkRequest, printable } from "./contract.ts";
import { PROPERTY_NOTE } from "./properties.ts";
import { SharedLibrary, type SharedSymbol } from "./shared-library.ts";

/** What all the symbols of one name mean. */
export class GlobalName {
  readonly name: string;
  /** The first symbol of that name, which stands for all while none is defined. */
  readonly reference: ElfSymbol;
  definition: ElfSymbol | undefined = undefined;
  definedIn = "";
  shared: SharedSymbol | undefined = undefined;
  /** The first file that needs it, other than weakly. */
  neededBy: string | undefined = undefined;
  /** The strictest that any of them has. */
  visibility: number = SymbolVisibility.default;

  constructor(name: string, reference: ElfSymbol) {
    this.name = name;
    this.reference = reference;
  }

  get isHidden(): boolean {
    return this.visibility === SymbolVisibility.hidden;
  }

  get isUndefined(): boolean {
    return this.definition === undefined && this.shared === undefined;
  }
}

/** `name@@VERSION` is what the name alone means. */
function plainName({ name }: ElfSymbol): string {
  const end = name.indexOf("@@");
  return end < 0 ? name : name.slice(0, end);
}

function strength(symbol: ElfSymbol | undefined): number {
  if (symbol === undefined) return 0;
  if (symbol.binding === SymbolBinding.weak || symbol.binding === SymbolBinding.unique) return 1;
  return symbol.special === SpecialSection.Common ? 2 : STRONG;
}

const STRONG = 3;

/** The inputs of a link, with every name resolved that can be. */
export class Resolution {
  /** The sections that are linked, each with the name of its file, in order. */
  readonly sections = new Map<ElfSection, string>();
  readonly locals: ElfSymbol[] = [];
  readonly globals = new Map<string, GlobalName>();
  /** The shared libraries that the program loads. */
  readonly libraries: SharedLibrary[] = [];
  /** For each object, the sections in which it states its GNU properties. */
  readonly propertyNotes: ElfSection[][] = [];
  needsExecutableStack = false;
  private readonly request: LinkRequest;
  private readonly machine: ElfMachine;
  private readonly searched: (SharedLibrary | Archive)[] = [];
  private readonly groups = new Map<string, SectionGroup>();

  constructor(request: LinkRequest, machine: ElfMachine) {
    const { files, fallbacks = [] } = request;
    this.request = request;
    this.machine = machine;
    for (const file of files) this.add(file, !file.isOptional);
    this.search();
    for (let known = -1; known !== this.globals.size; ) {
      known = this.globals.size;
      for (const fallback of fallbacks) {
        const missing = this.missing().map((global) => global.name);
        const found = missing.length > 0 ? fallback(missing) : [];
        for (const file of found) this.add(file, false);
        if (found.length > 0) this.search();
      }
    }
  }

  /** The names that are needed and not defined. Those that linkers define themselves are left out. */
  missing(): GlobalName[] {
    return [...this.globals.values()].filter(
      (each) => each.isUndefined && each.neededBy && !LINKER_DEFINED.test(each.name),
    );
  }

  /** The meaning of a symbol that is not local. */
  globalOf(symbol: ElfSymbol): GlobalName | undefined {
    return symbol.binding === SymbolBinding.local ? undefined : this.globals.get(plainName(symbol));
  }

  /** Whether other modules see the definition. */
  isExported(global: GlobalName): boolean {
    const { kind, exportsAll } = this.request;
    if (global.definition === undefined || global.isHidden || kind === "static") return false;
    if (kind === "library" || exportsAll) return true;
    return this.libraries.some((library) => library.mentions(global.name));
  }

  /** Whether the loader decides what the name means. In a library, any other module may define it too. */
  isBoundByLoader(global: GlobalName): boolean {
    const isOpen = this.request.kind === "library" && global.visibility === SymbolVisibility.default;
    return global.shared !== undefined || isOpen;
  }

  private add(file: LinkFile, isAlwaysLoaded: boolean): void {
    const type = fileTypeFor(file.bytes, this.machine);
    try {
      if (type === FileType.Relocatable) this.addObject(readObject(file.bytes, this.machine), file.name);
      else if (type === FileType.Shared && this.request.kind === "static")
        throw new LinkError(`the shared library ${file.name} cannot be linked into a static executable`);
      else if (type === FileType.Shared) this.addLibrary(new SharedLibrary(file, this.machine), isAlwaysLoaded);
      else if (isArchive(file.bytes)) this.searched.push(new Archive(file));
      else throw new LinkError(`${file.name} is not an object, archive or shared library for this machine`);
    } catch (error) {
      throw error instanceof RangeError ? new LinkError(`${file.name} is damaged or cut short`) : error;
    }
  }

  private addLibrary(library: SharedLibrary, isAlwaysLoaded: boolean): void {
    const known = this.searched.find((other) => other instanceof SharedLibrary && other.soname === library.soname);
    const first = known instanceof SharedLibrary ? known : library;
    if (known === undefined) this.searched.push(library);
    if (isAlwaysLoaded && !this.libraries.includes(first)) this.libraries.push(first);
  }

  private addObject({ sections, symbols }: ElfObject, file: string): void {
    const hasDebugInfo = !sections.some((section) => section.flags & SectionFlag.Compressed);
    this.propertyNotes.push(sections.filter(({ name }) => name === PROPERTY_NOTE));
    for (const section of sections) {
      if (/^\.(?:[cd]tors\b|init$|fini$)/.test(section.name))
        throw new LinkError(`the section ${printable(section.name)} of ${file} is not supported`);
      this.needsExecutableStack ||= section.name === ".note.GNU-stack" && (section.flags & SectionFlag.Execute) !== 0;
      const isLoaded = (section.flags & SectionFlag.Alloc) !== 0 && !isPropertyNote(section);
      const isWanted = isLoaded || (hasDebugInfo && section.name.startsWith(".debug_"));
      if (isWanted && this.keeps(section.group)) this.sections.set(section, file);
    }
    for (const symbol of symbols) {
      if (symbol.binding === SymbolBinding.local) this.locals.push(symbol);
      else this.addGlobal(symbol, file);
    }
  }

  private keeps(group: SectionGroup | undefined): boolean {
    if (group === undefined || !group.isComdat) return true;
    const signature = group.signature.name || (group.signature.section?.name ?? "");
    if (!this.groups.has(signature)) this.groups.set(signature, group);
    return this.groups.get(signature) === group;
  }

  private addGlobal(symbol: ElfSymbol, file: string): void {
    const name = plainName(symbol);
    if (!this.globals.has(name)) this.globals.set(name, new GlobalName(name, symbol));
    const global = this.globals.get(name)!;
    if (symbol.visibility !== SymbolVisibility.default && !global.isHidden)
      global.visibility = symbol.visibility === SymbolVisibility.internal ? SymbolVisibility.hidden : symbol.visibility;
    const isDefined = symbol.section ? this.sections.has(symbol.section) : symbol.special !== SpecialSection.Undefined;
    if (!isDefined) {
      if (symbol.binding !== SymbolBinding.weak) global.neededBy ??= file;
      return;
    }
    if (this.request.kind === "library" && symbol.name.includes("@"))
      throw new LinkError(`a library cannot define the versioned symbol ${printable(symbol.name)}`, [
        `it is in ${file}`,
      ]);
    const { definition } = global;
    if (strength(symbol) === STRONG && strength(definition) === STRONG) {
      throw new LinkError(`the symbol ${printable(symbol.name)} is defined twice`, [
        `in ${global.definedIn}, and in ${file}`,
      ]);
    }
    if (symbol.special === SpecialSection.Common && definition?.special === SpecialSection.Common) {
      definition.size = Math.max(definition.size, symbol.size);
      definition.value = Math.max(definition.value, symbol.value);
    } else if (strength(symbol) > strength(definition)) {
      global.definition = symbol;
      global.definedIn = file;
      global.shared = undefined;
    }
  }

  // A member of an archive may need a name that was passed over as weak, so this repeats until none is added.
  private search(): void {
    for (let known = -1; known !== this.sections.size; ) {
      known = this.sections.size;
      for (const global of this.globals.values()) {
        if (LINKER_DEFINED.test(global.name)) continue;
        for (let i = 0; i < this.searched.length && global.isUndefined; i++) this.searchIn(this.searched[i], global);
      }
      for (const library of this.libraries) for (const name of library.needs) this.searchForLibrary(name);
    }
  }

  private searchForLibrary(name: string): void {
    if (this.globals.get(name)?.definition !== undefined) return;
    for (const source of this.searched) {
      const member = source instanceof Archive ? source.take(decodeName(name)) : undefined;
      if (member !== undefined) this.add(member, false);
      if (member !== undefined || (source instanceof SharedLibrary && source.find(name))) return;
    }
  }

  private searchIn(source: SharedLibrary | Archive, global: GlobalName): void {
    if (source instanceof Archive) {
      const member = global.neededBy === undefined ? undefined : source.take(decodeName(global.name));
      if (member !== undefined) this.add(member, false);
      return;
    }
    const isLoaded = this.libraries.includes(source);
    if (isLoaded || global.neededBy !== undefined) global.shared = source.find(global.name);
    if (global.shared !== undefined && !isLoaded) this.libraries.push(source);
  }
}

/** Each object's properties hold for the program only if all have them, and so its notes are not copied. */
function isPropertyNote({ type, name }: ElfSection): boolean {
  return type === SectionType.Note && name.startsWith(".note.gnu.");
}

const LINKER_DEFINED =
  /^(?:_GLOBAL_OFFSET_TABLE_|_DYNAMIC|_TLS_MODULE_BASE_|__(?:(?:preinit|init|fini)_array|rela?_iplt)_(?:start|end)|__(?:ehdr|executable|bss)_start|_e(?:text|data|nd)|__(?:start|stop)_\w+)$/;
