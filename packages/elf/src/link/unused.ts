// Drops the sections that nothing can reach from the entry point, an exported symbol, or a section that the system
// finds by itself. The unwind table mentions every function, so it counts the other way round: a function that stays
// keeps its exception table and its personality.
import { type ElfSection, type ElfSymbol, SectionFlag, SectionType } from "../object/model.ts";
import type { Resolution } from "./resolution.ts";
import { unwindEntries } from "./unwind-index.ts";

const FOUND_BY_SYSTEM: readonly number[] = [
  SectionType.InitArray,
  SectionType.FiniArray,
  SectionType.PreinitArray,
  SectionType.Note,
];

function isRoot({ name, type, flags, linkedTo }: ElfSection, { globals }: Resolution): boolean {
  if (flags & SectionFlag.Retain) return true;
  if (linkedTo !== undefined) return false;
  if (FOUND_BY_SYSTEM.includes(type) || /^\.(?:preinit|init|fini)_array/.test(name)) return true;
  return globals.has(`__start_${name}`) || globals.has(`__stop_${name}`);
}

/** Takes them out of `resolution.sections`. Those that are not loaded all stay. */
export function dropUnusedSections(resolution: Resolution, entry: ElfSymbol | undefined): void {
  const { sections } = resolution;
  const homeOf = (symbol: ElfSymbol): ElfSection | undefined =>
    (resolution.globalOf(symbol)?.definition ?? symbol).section;
  const followers = new Map<ElfSection | undefined, (ElfSection | undefined)[]>();
  const follow = (leader: ElfSection | undefined, follower: ElfSection | undefined): void => {
    if (!followers.get(leader)?.push(follower)) followers.set(leader, [follower]);
  };
  const pending = [entry?.section];
  const live = new Set<ElfSection>();
  for (const section of sections.keys()) {
    if (section.name === ".eh_frame") {
      live.add(section);
      for (const { start, others } of unwindEntries(section))
        for (const { symbol } of others) follow(start.symbol.section, homeOf(symbol));
    } else if ((section.flags & SectionFlag.Alloc) === 0) live.add(section);
    else if (isRoot(section, resolution)) pending.push(section);
    else if (section.linkedTo !== undefined) follow(section.linkedTo, section);
  }
  for (const global of resolution.globals.values())
    if (resolution.isExported(global)) pending.push(global.definition!.section);
  while (pending.length > 0) {
    const section = pending.pop();
    if (section === undefined || live.has(section) || !sections.has(section)) continue;
    live.add(section);
    for (const { symbol } of section.relocations) pending.push(homeOf(symbol));
    for (const follower of followers.get(section) ?? []) pending.push(follower);
  }
  for (const section of sections.keys()) if (!live.has(section)) sections.delete(section);
}
