// Gathers input sections into output sections, and those into four segments: read-only data, code, data that only the
// loader writes, and the rest. A byte's offset in the file is its address less the base address.
import { alignUp } from "@ordo/assembler";
import { ElfSection, type ElfSymbol, SectionFlag, SectionType } from "../object/model.ts";
import { recordSizes } from "../object/records.ts";
import { LinkError, type LinkTarget } from "./contract.ts";

/** The parts of an executable, in address order. */
export const Region = { ReadOnly: 0, Code: 1, LoaderWritten: 2, Writable: 3, NotLoaded: 4 } as const;

/** A section of the executable. */
export class OutputSection {
  readonly name: string;
  readonly members: ElfSection[] = [];
  type: number = SectionType.Nobits;
  flags = 0;
  align = 1;
  /** Its place in the section headers. */
  index = 0;
  /** Zero if it is not loaded. */
  address = 0;
  offset = 0;
  size = 0;

  constructor(name: string) {
    this.name = name;
  }

  get region(): number {
    if ((this.flags & SectionFlag.Alloc) === 0) return Region.NotLoaded;
    if (this.flags & SectionFlag.Execute) return Region.Code;
    if (this.flags & SectionFlag.Tls || LOADER_WRITTEN.includes(this.name)) return Region.LoaderWritten;
    return this.flags & SectionFlag.Write ? Region.Writable : Region.ReadOnly;
  }

  get hasBytes(): boolean {
    return this.type !== SectionType.Nobits;
  }
}

/** A range of addresses, of which the file holds those below `fileEnd`. */
export interface Span {
  readonly start: number;
  readonly end: number;
  readonly fileEnd: number;
  readonly align: number;
}

/** The number of program headers. Those that a program does not need are null. */
export const SEGMENT_COUNT = 12;

const LOADER_WRITTEN = [".preinit_array", ".init_array", ".fini_array", ".data.rel.ro", ".dynamic", ".got"];
const GATHERED = [
  ".text",
  ".rodata",
  ".gcc_except_table",
  ".preinit_array",
  ".init_array",
  ".fini_array",
  ".data.rel.ro",
  ".data",
  ".bss",
  ".lbss",
];
const KEPT_FLAGS = SectionFlag.Alloc | SectionFlag.Write | SectionFlag.Execute | SectionFlag.Tls | SectionFlag.Large;
const MAX_IMAGE_SIZE = 2 ** 31;

function outputName({ name, flags, type }: ElfSection): string {
  if (flags & SectionFlag.Tls) return type === SectionType.Nobits ? ".tbss" : ".tdata";
  return GATHERED.find((stem) => name === stem || name.startsWith(`${stem}.`)) ?? name;
}

/** Thread-local sections come first in their region. Among each kind those without bytes come last, the large after the rest. */
function rank(section: OutputSection): number {
  const blankness = section.hasBytes ? 0 : section.flags & SectionFlag.Large ? 2 : 1;
  return 6 * section.region + (section.flags & SectionFlag.Tls ? 0 : 3) + blankness;
}

function priority({ name }: ElfSection): number {
  return Number(/\.(\d+)$/.exec(name)?.[1] ?? 0x10000);
}

/** Where everything is. Until `assign` is called, every address is zero. */
export class Layout {
  sections: OutputSection[] = [];
  /** Whether the loader chooses the address. Addresses then count from zero. */
  isMovable = false;
  /** The size of the file, up to the end of the last of these sections. */
  fileSize = 0;
  /** The template of each thread's variables. */
  threadBlock: Span | undefined = undefined;
  private readonly target: LinkTarget;
  private readonly byName = new Map<string, OutputSection>();
  private readonly owners = new Map<ElfSection, OutputSection>();
  private readonly offsets = new Map<ElfSection, number>();

  constructor(target: LinkTarget) {
    this.target = target;
    // A segment starts at a place in the file, even if it is all zeros.
    this.add(new ElfSection(".data", SectionType.Progbits, SectionFlag.Alloc | SectionFlag.Write));
  }

  get base(): number {
    return this.isMovable ? 0 : this.target.baseAddress;
  }

  add(section: ElfSection): void {
    const name = outputName(section);
    if (!this.byName.has(name)) this.byName.set(name, new OutputSection(name));
    const output = this.byName.get(name)!;
    output.members.push(section);
    output.flags |= section.flags & KEPT_FLAGS;
    if (section.type !== SectionType.Nobits) output.type = section.type;
    this.owners.set(section, output);
  }

  /** Adds a section directly after one that is there. */
  addAfter(member: ElfSection, section: ElfSection): void {
    const output = this.owners.get(member)!;
    output.members.splice(output.members.indexOf(member) + 1, 0, section);
    this.owners.set(section, output);
  }

  named(name: string): OutputSection | undefined {
    return this.byName.get(name);
  }

  /** The output section that holds `section`, unless it is dropped. */
  ownerOf(section: ElfSection): OutputSection | undefined {
    return this.owners.get(section);
  }

  addressOf(section: ElfSection): number {
    return (this.owners.get(section)?.address ?? 0) + (this.offsets.get(section) ?? 0);
  }

  symbolAddress({ section, value }: ElfSymbol): number {
    return section === undefined ? value : this.addressOf(section) + value;
  }

  fileOffsetOf(section: ElfSection): number {
    return this.owners.get(section)!.offset + this.offsets.get(section)!;
  }

  /** The addresses of the sections that `isMember` picks, if they are not empty. */
  span(isMember: (section: OutputSection) => boolean): Span | undefined {
    const members = this.sections.filter(isMember);
    if (!members.some((section) => section.size > 0)) return undefined;
    const start = members[0].address;
    const endOf = (section: OutputSection | undefined): number => (section ? section.address + section.size : start);
    const align = members.reduce((most, section) => Math.max(most, section.align), 1);
    return {
      start,
      end: endOf(members.at(-1)),
      fileEnd: endOf(members.findLast((section) => section.hasBytes)),
      align,
    };
  }

  assign(): void {
    const { pageSize, machine } = this.target;
    const baseAddress = this.base;
    const sizes = recordSizes(machine);
    this.sections = [...this.byName.values()].sort((a, b) => rank(a) - rank(b));
    for (const section of this.sections) {
      for (const { align } of section.members) section.align = Math.max(section.align, align);
    }
    // The loader aligns the thread-local block as a whole.
    const threadData = this.named(".tdata");
    if (threadData !== undefined) threadData.align = Math.max(threadData.align, this.named(".tbss")?.align ?? 1);
    let offset = sizes.fileHeader + SEGMENT_COUNT * sizes.programHeader;
    let region: number = Region.ReadOnly;
    this.fileSize = 0;
    this.sections.forEach((section, index) => {
      if (section.region !== region)
        offset = section.region === Region.NotLoaded ? this.fileSize : alignUp(offset, pageSize);
      region = section.region;
      offset = alignUp(baseAddress + offset, section.align) - baseAddress;
      section.index = index + 1;
      section.offset = section.hasBytes || section.flags & SectionFlag.Tls ? offset : this.fileSize;
      section.address = region === Region.NotLoaded ? 0 : baseAddress + offset;
      this.placeMembers(section);
      offset += section.size;
      if (section.hasBytes) this.fileSize = offset;
      if (this.fileSize >= MAX_IMAGE_SIZE) throw new LinkError("the output would be larger than 2 GiB");
    });
    this.threadBlock = this.span((section) => (section.flags & SectionFlag.Tls) !== 0);
  }

  private placeMembers(section: OutputSection): void {
    if (section.name.endsWith("_array")) section.members.sort((a, b) => priority(a) - priority(b));
    section.size = 0;
    for (const member of section.members) {
      // Padding in the unwind table would read as its end.
      const offset = alignUp(section.size, section.name === ".eh_frame" ? 4 : member.align);
      this.offsets.set(member, offset);
      section.size = offset + member.size;
    }
  }
}
