// A section being assembled: fixed bytes, with variable parts (branches, padding, LEB128 distances) between them. A
// place is a position in the fixed bytes and a count of the parts before it, and has an offset only after layout.
//
// Layout starts with every part at its smallest and grows those that do not fit, until none does. Real code settles
// in a few rounds. A chain of branches that each push the next out of reach would take a round apiece, so after a
// fixed number the rest are judged as if everything were at its largest, which keeps layout linear.
import { alignUp, ByteWriter, SectionFlag, SectionType, ulebSize } from "@ordo/elf";
import type { FixupKind, ObjectFormat, RelaxableBranch } from "../format.ts";
import type { Section } from "../output.ts";
import type { AssemblySymbol, Expression } from "../symbol.ts";

/** A field whose value is not known yet. Without a `kind` it is `size` bytes of data. */
export interface Fixup {
  readonly position: number;
  readonly part: number;
  readonly kind: FixupKind | undefined;
  readonly size: number;
  readonly value: Expression;
}

/** Bytes whose number depends on the layout: a branch, a LEB128 distance from `start` to `target`, or else padding. */
interface Part {
  readonly position: number;
  size: number;
  readonly largestSize: number;
  readonly branch: RelaxableBranch | null;
  readonly target: AssemblySymbol | null;
  readonly start: AssemblySymbol | null;
  readonly align: number;
}

const MAX_EXACT_ROUNDS = 12;
const MAX_ULEB_SIZE = 5;

/** The contents of one section of an object. */
export class ObjectSection {
  readonly section: Section;
  readonly fixed = new ByteWriter();
  readonly fixups: Fixup[] = [];
  align = 1;
  /** The size of a section that has no bytes in the file. */
  reserved = 0;
  private readonly format: ObjectFormat;
  private readonly parts: Part[] = [];
  /** For each count of parts, the bytes that so many take. */
  private readonly shifts: number[] = [0];

  constructor(section: Section, format: ObjectFormat) {
    this.section = section;
    this.format = format;
  }

  get position(): number {
    return this.fixed.length + this.reserved;
  }

  get partCount(): number {
    return this.parts.length;
  }

  get isCode(): boolean {
    return (this.section.flags & SectionFlag.Execute) !== 0;
  }

  get hasBytes(): boolean {
    return this.section.type !== SectionType.Nobits;
  }

  addBranch(branch: RelaxableBranch, target: AssemblySymbol): void {
    const size = branch.short.bytes.length;
    const largestSize = branch.long.bytes.length;
    this.parts.push({ position: this.position, size, largestSize, branch, target, start: null, align: 1 });
  }

  addUleb(start: AssemblySymbol, target: AssemblySymbol): void {
    this.parts.push({
      position: this.position,
      size: 1,
      largestSize: MAX_ULEB_SIZE,
      branch: null,
      target,
      start,
      align: 1,
    });
  }

  addPadding(align: number, maxPadding: number): void {
    this.align = Math.max(this.align, align);
    if (this.parts.length > 0) {
      const largestSize = Math.min(maxPadding, align - 1);
      this.parts.push({
        position: this.position,
        size: 0,
        largestSize,
        branch: null,
        target: null,
        start: null,
        align,
      });
      return;
    }
    const padding = alignUp(this.position, align) - this.position;
    if (padding > maxPadding) return;
    if (this.hasBytes) this.pad(this.fixed, padding);
    else this.reserved += padding;
  }

  /** The offset of a place, once the section is laid out. */
  offsetAt(position: number, part: number): number {
    return position + this.shifts[part];
  }

  /** Whether the distance from here to `symbol` is the same in every program that the object is linked into. */
  isNear(symbol: AssemblySymbol): boolean {
    return symbol.section === this && symbol.binding === "local" && symbol.type !== "ifunc";
  }

  /** Gives every part its size. The sections that LEB128 distances measure must be laid out first. */
  layOut(): void {
    if (this.parts.length === 0) return;
    this.place();
    for (let round = 1; this.growWhatDoesNotFit(); round++) {
      if (round === MAX_EXACT_ROUNDS) {
        this.placeAtLargest();
        this.growWhatDoesNotFit();
      }
      this.place();
    }
  }

  /** The laid-out bytes. A branch that leaves the section leaves a fixup behind. */
  assemble(): Uint8Array {
    const { parts } = this;
    const fixed = this.fixed.bytes;
    if (parts.length === 0) return fixed;
    const out = new ByteWriter(this.offsetAt(fixed.length, parts.length));
    let copied = 0;
    for (let index = 0; index < parts.length; index++) {
      const part = parts[index];
      out.copy(fixed, copied, part.position);
      copied = part.position;
      if (part.branch !== null) this.writeBranch(out, part, index);
      else if (part.target === null) this.pad(out, part.size);
      else out.uleb(offsetOf(part.target) - offsetOf(part.start!), part.size);
    }
    out.copy(fixed, copied, fixed.length);
    return out.bytes;
  }

  private writeBranch(out: ByteWriter, part: Part, index: number): void {
    const target = part.target!;
    const { bytes, fixup, fieldOffset, addend } = part.size < part.largestSize ? part.branch!.short : part.branch!.long;
    const field = out.length + fieldOffset;
    out.copy(bytes, 0, bytes.length);
    if (this.isNear(target) && fixup.patch(out.room(0), field, offsetOf(target) + addend - field)) return;
    const value = { symbol: target, addend, modifier: "", minus: undefined };
    this.fixups.push({ position: part.position + fieldOffset, part: index, kind: fixup, size: 0, value });
  }

  private pad(out: ByteWriter, count: number): void {
    if (this.isCode) this.format.fillCode(out, count);
    else out.zeros(count);
  }

  private place(): void {
    const { parts, shifts } = this;
    let shift = 0;
    for (let i = 0; i < parts.length; i++) {
      const part = parts[i];
      if (part.align > 1) {
        const padding = -(part.position + shift) & (part.align - 1);
        part.size = padding > part.largestSize ? 0 : padding;
      }
      shift += part.size;
      shifts[i + 1] = shift;
    }
  }

  private placeAtLargest(): void {
    const { parts, shifts } = this;
    for (let i = 0; i < parts.length; i++) shifts[i + 1] = shifts[i] + parts[i].largestSize;
  }

  private growWhatDoesNotFit(): boolean {
    const { parts, shifts } = this;
    let hasGrown = false;
    for (let i = 0; i < parts.length; i++) {
      const part = parts[i];
      const { target, branch } = part;
      if (target === null || part.size === part.largestSize) continue;
      let size = part.largestSize;
      if (branch === null) size = ulebSize(offsetOf(target) - offsetOf(part.start!));
      else if (this.isNear(target)) {
        const { short, reach } = branch;
        const distance =
          target.position + shifts[target.part] + short.addend - (part.position + shifts[i] + short.fieldOffset);
        if (distance >= -reach && distance < reach) continue;
      }
      if (size <= part.size) continue;
      part.size = size;
      hasGrown = true;
    }
    return hasGrown;
  }
}

/** The offset of a label in its section, once that is laid out. */
export function offsetOf(symbol: AssemblySymbol): number {
  return symbol.section!.offsetAt(symbol.position, symbol.part);
}
