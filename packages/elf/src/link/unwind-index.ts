// `.eh_frame_hdr`: the functions' unwind entries in address order, which is how the unwinder finds them.
import { ByteWriter } from "../byte-writer.ts";
import { ElfSection, type Relocation, SectionFlag, SectionType } from "../object/model.ts";
import { PointerEncoding } from "../tables/unwind.ts";
import type { Layout } from "./layout.ts";
import type { Relocator } from "./relocator.ts";

const UNSIGNED_32 = 0x03;
const FROM_INDEX_32 = 0x3b;
/** Where an entry has the address of its function, after its length and the distance to its common entry. */
const START_FIELD = 8;

interface Entry {
  readonly section: ElfSection;
  readonly start: Relocation;
}

/** The index. Entries of functions that are dropped stay in `.eh_frame`, but are not listed. */
export class UnwindIndex {
  private readonly section = new ElfSection(".eh_frame_hdr", SectionType.Progbits, SectionFlag.Alloc);
  private readonly layout: Layout;
  private readonly relocator: Relocator;
  private readonly entries: Entry[] = [];

  constructor(layout: Layout, relocator: Relocator) {
    this.layout = layout;
    this.relocator = relocator;
    for (const section of layout.named(".eh_frame")?.members ?? []) this.collect(section);
    const terminator = new ElfSection(".eh_frame", SectionType.Progbits, SectionFlag.Alloc);
    terminator.size = 4;
    this.section.size = 12 + 8 * this.entries.length;
    this.section.align = terminator.align = 4;
    layout.add(terminator);
    layout.add(this.section);
  }

  fill(): void {
    const { layout } = this;
    const base = layout.addressOf(this.section);
    const rows = this.entries.map(({ section, start }) => ({
      code: this.relocator.addressMeant(section, start)!,
      entry: layout.addressOf(section) + start.offset - START_FIELD,
    }));
    const out = new ByteWriter(this.section.size);
    out.append([1, PointerEncoding.Relative, UNSIGNED_32, FROM_INDEX_32]);
    out.integer(layout.named(".eh_frame")!.address - (base + out.length), 4);
    out.integer(rows.length, 4);
    for (const { code, entry } of rows.sort((a, b) => a.code - b.code)) {
      out.integer(code - base, 4);
      out.integer(entry - base, 4);
    }
    this.section.bytes = out.bytes;
  }

  private collect(section: ElfSection): void {
    const { bytes } = section;
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const relocations = new Map(section.relocations.map((relocation) => [relocation.offset, relocation]));
    for (let at = 0; at + START_FIELD <= bytes.length; at += 4 + view.getUint32(at, true)) {
      const isCommonEntry = view.getUint32(at + 4, true) === 0;
      const start = isCommonEntry ? undefined : relocations.get(at + START_FIELD);
      if (start && this.relocator.addressMeant(section, start) !== undefined) this.entries.push({ section, start });
    }
  }
}
