// The headers and the symbol table of an executable or a shared library.
import { alignUp, ByteWriter } from "@ordo/assembler";
import { type ElfSymbol, SectionFlag, SectionType, SymbolType } from "../object/model.ts";
import {
  FileType,
  finishFile,
  recordSizes,
  type SectionHeader,
  StringTable,
  sectionHeader,
  writeSymbol,
} from "../object/records.ts";
import type { LinkTarget } from "./contract.ts";
import { type DynamicSections, placedSymbol } from "./dynamic.ts";
import { type Layout, Region, SEGMENT_COUNT, type Span } from "./layout.ts";
import { PROPERTY_NOTE } from "./properties.ts";
import type { Resolution } from "./resolution.ts";

const Segment = {
  Load: 1,
  Dynamic: 2,
  Interp: 3,
  Headers: 6,
  Tls: 7,
  EhFrame: 0x6474e550,
  Stack: 0x6474e551,
  Relro: 0x6474e552,
  Property: 0x6474e553,
} as const;
const [EXECUTE, WRITE, READ] = [1, 2, 4];

/** The program headers, which come straight after the file header. */
export function programHeaders(target: LinkTarget, layout: Layout, isStackExecutable: boolean): Uint8Array {
  const { pageSize, machine } = target;
  const baseAddress = layout.base;
  const { word, fileHeader, programHeader } = recordSizes(machine);
  const out = new ByteWriter();
  const add = (type: number, flags: number, span: Span | undefined): void => {
    if (span === undefined) return;
    const { start, end, fileEnd } = span;
    out.integer(type, 4);
    if (word === 8) out.integer(flags, 4);
    for (const field of [start && start - baseAddress, start, start, fileEnd - start, end - start])
      out.integer(field, word);
    if (word === 4) out.integer(flags, 4);
    // The loader keeps an alignment past a page only if the segment states it.
    out.integer(type === Segment.Load ? Math.max(pageSize, layout.isMovable ? span.align : 1) : span.align, word);
  };
  const named = (name: string): Span | undefined => layout.span((section) => section.name === name);
  const region = (wanted: number): Span | undefined => layout.span((section) => section.region === wanted);
  const headersEnd = baseAddress + fileHeader + SEGMENT_COUNT * programHeader;
  const loaderWritten = region(Region.LoaderWritten)!;
  const wholePages = { ...loaderWritten, end: alignUp(loaderWritten.end, pageSize) };
  const isCodeWritten = layout.sections.some(
    (section) => section.region === Region.Code && section.flags & SectionFlag.Write,
  );

  add(Segment.Headers, READ, { start: baseAddress + fileHeader, end: headersEnd, fileEnd: headersEnd, align: word });
  add(Segment.Interp, READ, named(".interp"));
  add(Segment.Load, READ, { ...region(Region.ReadOnly)!, start: baseAddress });
  add(Segment.Load, READ | EXECUTE | (isCodeWritten ? WRITE : 0), region(Region.Code));
  add(Segment.Load, READ | WRITE, wholePages);
  add(Segment.Load, READ | WRITE, region(Region.Writable));
  add(Segment.Dynamic, READ | WRITE, named(".dynamic"));
  add(Segment.Tls, READ, layout.threadBlock);
  add(Segment.EhFrame, READ, named(".eh_frame_hdr"));
  add(Segment.Stack, READ | WRITE | (isStackExecutable ? EXECUTE : 0), { start: 0, end: 0, fileEnd: 0, align: 16 });
  add(Segment.Relro, READ, { ...wholePages, align: 1 });
  add(Segment.Property, READ, named(PROPERTY_NOTE));
  return out.bytes;
}

/** What an executable is made of. */
export interface Image {
  readonly target: LinkTarget;
  readonly layout: Layout;
  readonly resolution: Resolution;
  readonly dynamic: DynamicSections;
  readonly entry: number;
}

/** Ends `file`, which holds the sections, with what only debuggers and other tools read. */
export function finishImage(file: ByteWriter, { target, layout, resolution, dynamic, entry }: Image): Uint8Array {
  const { machine } = target;
  const sizes = recordSizes(machine);
  const [sectionNames, symbolNames] = [new StringTable(), new StringTable()];
  const headers = [sectionHeader({})];
  for (const { name, type, flags, address, offset, size, align } of layout.sections) {
    headers.push(
      sectionHeader({
        name: sectionNames.add(name),
        type,
        flags,
        address,
        offset,
        size,
        align,
        ...dynamic.headerFields(type),
      }),
    );
  }
  const append = (name: string, bytes: Uint8Array, fields: Partial<SectionHeader>): void => {
    file.align(sizes.word);
    headers.push(
      sectionHeader({ name: sectionNames.add(name), offset: file.length, size: bytes.length, align: 1, ...fields }),
    );
    file.append(bytes);
  };

  const isListed = ({ name, section, type }: ElfSymbol): boolean =>
    name !== "" &&
    !name.startsWith(".L") &&
    (section ? layout.ownerOf(section) !== undefined : type !== SymbolType.file);
  const locals = resolution.locals.filter(isListed);
  const globals = [...resolution.globals.values()].flatMap((global) => global.definition ?? []).filter(isListed);
  const symbols = new ByteWriter();
  symbols.zeros(sizes.symbol);
  for (const symbol of locals.concat(globals)) {
    const [placed, section] = placedSymbol(symbol, layout);
    writeSymbol(symbols, machine, placed, symbolNames.add(symbol.name), section);
  }
  const links = { link: headers.length + 1, info: locals.length + 1 };
  append(".symtab", symbols.bytes, { type: SectionType.Symtab, ...links, align: sizes.word, entrySize: sizes.symbol });
  append(".strtab", symbolNames.bytes, { type: SectionType.Strtab });
  sectionNames.add(".shstrtab");
  append(".shstrtab", sectionNames.bytes, { type: SectionType.Strtab });

  const usesGnuExtensions = locals.concat(globals).some((symbol) => symbol.type === SymbolType.ifunc);
  return finishFile(
    file,
    machine,
    {
      type: layout.isMovable ? FileType.Shared : FileType.Executable,
      entry,
      segmentCount: SEGMENT_COUNT,
      usesGnuExtensions,
    },
    headers,
  );
}
