// Sections, in the terms of GNU as's `.section` directive, and what their well-known names imply.
import type { AssemblySymbol } from "./symbol.ts";

/** The flags: allocated, writable, executable, merged, strings, thread-local, retained, link order, excluded. */
export const SECTION_FLAGS = "awxMSTRoel";

/** The types that have names. */
export const SECTION_TYPES = ["progbits", "nobits", "note", "init_array", "fini_array", "preinit_array"] as const;

/** A section to write to. An output makes one of these for each, so `===` compares them. */
export interface Section {
  readonly name: string;
  /** A number is the object format's own. */
  readonly type: (typeof SECTION_TYPES)[number] | number;
  /** Some of the letters `awxMSTRoel`, in that order. The last marks the large data of x86-64. */
  readonly flags: string;
  /** With `M`, the size of the entries that the linker may merge. */
  readonly entrySize: number;
  /** With `o`, the linker keeps this section only as long as it keeps that of this symbol. */
  readonly linkedTo: AssemblySymbol | undefined;
  /** The signature of the sections that the linker keeps or drops together with this one. */
  readonly group: string | undefined;
  /** Whether the linker keeps only one of the groups that have this signature. */
  readonly isComdat: boolean;
  /** Tells apart sections that are otherwise one. */
  readonly unique: number | undefined;
}

/** A name that is one of these, or one of these and a dot and more, has this type and at least these flags. */
const WELL_KNOWN: readonly (readonly [names: RegExp, type: Section["type"], flags: string])[] = [
  [/^\.(?:text(?:\.|$)|init$|fini$)/, "progbits", "ax"],
  [/^\.(?:rodata1?|eh_frame|gcc_except_table)(?:\.|$)/, "progbits", "a"],
  [/^\.data1?(?:\.|$)/, "progbits", "aw"],
  [/^\.(?:s?bss|gnu\.linkonce\.b)(?:\.|$)/, "nobits", "aw"],
  [/^\.(?:tdata|gnu\.linkonce\.td)(?:\.|$)/, "progbits", "awT"],
  [/^\.(?:tbss|gnu\.linkonce\.tb)(?:\.|$)/, "nobits", "awT"],
  [/^\.lrodata(?:\.|$)/, "progbits", "al"],
  [/^\.ldata(?:\.|$)/, "progbits", "awl"],
  [/^\.lbss(?:\.|$)/, "nobits", "awl"],
  [/^\.init_array(?:\.|$)/, "init_array", "aw"],
  [/^\.fini_array(?:\.|$)/, "fini_array", "aw"],
  [/^\.preinit_array(?:\.|$)/, "preinit_array", "aw"],
  [/^\.note(?!\.GNU-stack$)/, "note", ""],
];

function inOrder(flags: string): string {
  let ordered = "";
  for (const flag of SECTION_FLAGS) if (flags.includes(flag)) ordered += flag;
  return ordered;
}

/** A section with the given properties, and for the rest those that its name implies. */
export function newSection(name: string, properties: Partial<Section> = {}): Section {
  const known = WELL_KNOWN.find(([names]) => names.test(name));
  const { type = known?.[1] ?? "progbits", flags = "", entrySize = 0, isComdat = true } = properties;
  const { linkedTo, group, unique } = properties;
  return { name, type, flags: inOrder(flags + (known?.[2] ?? "")), entrySize, linkedTo, group, isComdat, unique };
}

/** The sections of one module. */
export class SectionTable {
  readonly names = new Set<string>();
  private readonly sections = new Map<string, Section & { flags: string }>();

  named(name: string, properties: Partial<Section>): Section {
    const { group, linkedTo, unique, flags } = properties;
    const isPlain = group === undefined && linkedTo === undefined && unique === undefined;
    const key = isPlain ? name : `${name}\0${group}\0${linkedTo?.id}\0${unique}`;
    let section = this.sections.get(key);
    if (section === undefined) {
      section = newSection(name, properties);
      this.sections.set(key, section);
      this.names.add(name);
    } else if (flags && flags !== section.flags) {
      // What one writer lets the linker merge, another may not.
      const all = inOrder(section.flags + flags);
      section.flags = section.flags.includes("M") && flags.includes("M") ? all : all.replace(/[MS]/g, "");
    }
    return section;
  }
}
