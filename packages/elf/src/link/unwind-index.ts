// `.eh_frame_hdr`: the functions' unwind entries in address order, which is how the unwinder finds them.
import { ByteWriter, PointerEncoding } from "@ordo/assembler";
import { ElfSection, type Relocation, SectionFlag, SectionType } from "../object/model.ts";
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
    for (const { start } of unwindEntries(section)) {
      if (this.relocator.addressMeant(section, start) !== undefined) this.entries.push({ section, start });
    }
  }
}

/** What `.eh_frame` says of one function. */
export interface UnwindEntry {
  /** The function's address. */
  readonly start: Relocation;
  /** Its exception table, and its personality. */
  readonly others: readonly Relocation[];
}

/** The entries of one object's `.eh_frame`. */
export function unwindEntries({ bytes, relocations }: ElfSection): UnwindEntry[] {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const pending = relocations.toSorted((a, b) => b.offset - a.offset);
  const commonEntries = new Map<number, Relocation[]>();
  const entries: UnwindEntry[] = [];
  for (let at = 0, end = 0; at + START_FIELD <= bytes.length; at = end) {
    end = at + 4 + view.getUint32(at, true);
    const own: Relocation[] = [];
    while (pending.length > 0 && pending.at(-1)!.offset < end) own.push(pending.pop()!);
    const toCommonEntry = view.getUint32(at + 4, true);
    if (toCommonEntry === 0) commonEntries.set(at, own);
    else if (own[0]?.offset === at + START_FIELD)
      entries.push({ start: own[0], others: [...own.slice(1), ...(commonEntries.get(at + 4 - toCommonEntry) ?? [])] });
  }
  return entries;
}
