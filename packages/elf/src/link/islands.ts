// Islands are sections that the linker puts among the code, at most half a jump's reach apart. They hold two things:
//
// - a veneer, for a jump that does not reach its target. It is one more such jump, so it needs no register and no
//   landing pad, and a far target is reached from island to island;
// - an instruction that some processor gets wrong where it stands, followed by a jump back.
//
// Both are made of ordinary relocations. Islands only grow, and all but the last by whole pages, so that code keeps its
// place within its page.
import { alignUp, ByteWriter } from "@ordo/assembler";
import { ElfSection, ElfSymbol, type Relocation, SectionFlag, SectionType } from "../object/model.ts";
import type { Detours } from "./contract.ts";
import { type Layout, Region } from "./layout.ts";
import type { Relocator } from "./relocator.ts";

const PAGE_SIZE = 4096;

const placeIn = (section: ElfSection, value: number): ElfSymbol => Object.assign(new ElfSymbol(""), { section, value });

class Island {
  readonly section = new ElfSection("", SectionType.Progbits, SectionFlag.Alloc | SectionFlag.Execute);
  readonly code = new ByteWriter();
  /** By the symbol of the target, and then its addend. */
  readonly veneers = new Map<object, Map<number, ElfSymbol>>();
}

/** The islands of one link. */
export class Islands {
  private readonly detours: Detours;
  private readonly layout: Layout;
  private readonly relocator: Relocator;
  private readonly islands: Island[] = [];
  /** The other sections of code, each with its local symbols. */
  private readonly symbolsOf = new Map<ElfSection, ElfSymbol[]>();
  private hasChanged = false;

  /** The layout must have been assigned. */
  constructor(detours: Detours, layout: Layout, relocator: Relocator, locals: readonly ElfSymbol[]) {
    this.detours = detours;
    this.layout = layout;
    this.relocator = relocator;
    const members = layout.sections.flatMap(({ region, members }) => (region === Region.Code ? members : []));
    let start = layout.addressOf(members[0]);
    members.forEach((member, i) => {
      this.symbolsOf.set(member, []);
      const next = members.at(i + 1);
      if (next !== undefined && layout.addressOf(next) + next.size - start <= detours.reach / 2) return;
      const island = new Island();
      island.section.align = detours.jump.length;
      layout.addAfter(member, island.section);
      this.islands.push(island);
      start = layout.addressOf(member) + member.size;
    });
    for (const symbol of locals) if (symbol.section) this.symbolsOf.get(symbol.section)?.push(symbol);
  }

  /** Fills the islands, and lays the output out again, until no code needs more. */
  settle(): void {
    const { layout, islands } = this;
    do {
      layout.assign();
      this.hasChanged = false;
      for (const [section, symbols] of this.symbolsOf) this.moveHazards(section, symbols);
      for (const section of [...this.symbolsOf.keys(), ...islands.map((island) => island.section)])
        section.relocations = section.relocations.map((each) => this.withinReach(section, each) ?? each);
      for (const { section, code } of islands)
        section.size = section === islands.at(-1)!.section ? code.length : alignUp(code.length, PAGE_SIZE);
    } while (this.hasChanged);
  }

  private distanceOf({ section, code }: Island, address: number): number {
    return Math.abs(this.layout.addressOf(section) + code.length - address);
  }

  private nearest(islands: readonly Island[], address: number): Island | undefined {
    return islands.toSorted((a, b) => this.distanceOf(a, address) - this.distanceOf(b, address)).at(0);
  }

  private addJump({ section, code }: Island, symbol: ElfSymbol, addend: number): void {
    const { jump, types } = this.detours;
    section.relocations.push({ offset: code.length, type: types[0], symbol, addend });
    code.append(jump);
    section.bytes = code.bytes;
  }

  private moveHazards(section: ElfSection, symbols: readonly ElfSymbol[]): void {
    const { jump, types } = this.detours;
    const address = this.layout.addressOf(section);
    const hazards = new Set(this.detours.findHazards(section.bytes, address, symbols));
    if (hazards.size === 0) return;
    this.hasChanged = true;
    const fields = new Map(
      section.relocations.flatMap((each) => (hazards.has(each.offset) ? [[each.offset, each]] : [])),
    );
    section.relocations = section.relocations.filter(({ offset }) => !hazards.has(offset));
    // The bytes belong to whoever gave the file.
    section.bytes = Uint8Array.from(section.bytes);
    for (const offset of hazards) {
      const island = this.nearest(this.islands, address + offset)!;
      const { code } = island;
      const field = fields.get(offset);
      if (field !== undefined) island.section.relocations.push({ ...field, offset: code.length });
      section.relocations.push({ offset, type: types[0], symbol: placeIn(island.section, code.length), addend: 0 });
      code.append(section.bytes.subarray(offset, offset + jump.length));
      this.addJump(island, placeIn(section, offset + jump.length), 0);
      section.bytes.set(jump, offset);
    }
  }

  /** What takes the place of a jump that does not reach. If no island helps, the relocator reports it. */
  private withinReach(section: ElfSection, relocation: Relocation): Relocation | undefined {
    const { reach, types, jump } = this.detours;
    const { offset, type, symbol, addend } = relocation;
    if (!types.includes(type)) return undefined;
    const start = this.layout.addressOf(section) + offset;
    const goal = this.relocator.targetOf(section, relocation);
    // A missing weak function does nothing.
    if (goal === undefined) return { offset, type, symbol: placeIn(section, offset + jump.length), addend: 0 };
    const distance = Math.abs(goal.address - start);
    if (distance < reach) return undefined;
    const helps = (island: Island): boolean =>
      island.section !== section &&
      this.distanceOf(island, start) < reach &&
      this.distanceOf(island, goal.address) < distance;
    const island = this.nearest(this.islands.filter(helps), goal.address);
    if (island === undefined) return undefined;
    const veneers = island.veneers.get(goal.referent) ?? new Map<number, ElfSymbol>();
    island.veneers.set(goal.referent, veneers);
    if (!veneers.has(addend)) {
      veneers.set(addend, placeIn(island.section, island.code.length));
      this.addJump(island, symbol, addend);
    }
    this.hasChanged = true;
    return { offset, type, symbol: veneers.get(addend)!, addend: 0 };
  }
}
