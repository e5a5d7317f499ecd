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

class Part {
  readonly kind: "branch" | "padding" | "uleb";
  readonly position: number;
  size = 0;
  branch: RelaxableBranch = null!;
  target: AssemblySymbol = null!;
  start: AssemblySymbol = null!;
  align = 1;
  maxPadding = 0;

  constructor(kind: Part["kind"], position: number) {
    this.kind = kind;
    this.position = position;
  }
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
  private shifts = new Int32Array(1);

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
    const part = this.addPart("branch", branch.short.bytes.length);
    part.branch = branch;
    part.target = target;
  }

  addUleb(start: AssemblySymbol, end: AssemblySymbol): void {
    const part = this.addPart("uleb", 1);
    part.start = start;
    part.target = end;
  }

  addPadding(align: number, maxPadding: number): void {
    this.align = Math.max(this.align, align);
    if (this.parts.length > 0) {
      const part = this.addPart("padding", 0);
      part.align = align;
      part.maxPadding = Math.min(maxPadding, align - 1);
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
    this.shifts = new Int32Array(this.parts.length + 1);
    this.place();
    for (let round = 1; this.growWhatDoesNotFit(); round++) {
      if (round === MAX_EXACT_ROUNDS) {
        this.placeAtLargest();
        this.growWhatDoesNotFit();
      }
      this.place();
    }
  }

  /** The laid-out bytes. Each branch leaves a fixup behind. */
  assemble(): Uint8Array {
    const fixed = this.fixed.bytes;
    if (this.parts.length === 0) return fixed;
    const out = new ByteWriter(this.offsetAt(fixed.length, this.parts.length));
    let copied = 0;
    for (let index = 0; index < this.parts.length; index++) {
      const part = this.parts[index];
      while (copied < part.position) out.byte(fixed[copied++]);
      if (part.kind === "padding") this.pad(out, part.size);
      else if (part.kind === "uleb") out.uleb(offsetOf(part.target) - offsetOf(part.start), part.size);
      else this.writeBranch(out, part, index);
    }
    out.append(fixed.subarray(copied));
    return out.bytes;
  }

  private writeBranch(out: ByteWriter, { branch, size, position, target }: Part, part: number): void {
    const { bytes, fixup, fieldOffset, addend } = size === branch.short.bytes.length ? branch.short : branch.long;
    for (let i = 0; i < bytes.length; i++) out.byte(bytes[i]);
    const value = { symbol: target, addend, modifier: "", minus: undefined };
    this.fixups.push({ position: position + fieldOffset, part, kind: fixup, size: 0, value });
  }

  private addPart(kind: Part["kind"], size: number): Part {
    const part = new Part(kind, this.position);
    part.size = size;
    this.parts.push(part);
    return part;
  }

  private pad(out: ByteWriter, count: number): void {
    if (this.isCode) this.format.fillCode(out, count);
    else out.zeros(count);
  }

  private place(): void {
    const { parts, shifts } = this;
    for (let i = 0; i < parts.length; i++) {
      const part = parts[i];
      if (part.kind === "padding") {
        const padding = -(part.position + shifts[i]) & (part.align - 1);
        part.size = padding > part.maxPadding ? 0 : padding;
      }
      shifts[i + 1] = shifts[i] + part.size;
    }
  }

  private placeAtLargest(): void {
    this.parts.forEach(({ kind, branch, maxPadding }, i) => {
      const size = kind === "branch" ? branch.long.bytes.length : kind === "uleb" ? MAX_ULEB_SIZE : maxPadding;
      this.shifts[i + 1] = this.shifts[i] + size;
    });
  }

  private growWhatDoesNotFit(): boolean {
    let hasGrown = false;
    for (let i = 0; i < this.parts.length; i++) {
      const part = this.parts[i];
      if (part.kind === "padding") continue;
      const size =
        part.kind === "uleb" ? ulebSize(offsetOf(part.target) - offsetOf(part.start)) : this.branchSize(part, i);
      if (size <= part.size) continue;
      part.size = size;
      hasGrown = true;
    }
    return hasGrown;
  }

  private branchSize({ branch, target, position }: Part, index: number): number {
    const { short, long, reach } = branch;
    if (!this.isNear(target)) return long.bytes.length;
    const value = offsetOf(target) + short.addend - this.offsetAt(position + short.fieldOffset, index);
    return (value >= -reach && value < reach ? short : long).bytes.length;
  }
}

/** The offset of a label in its section, once that is laid out. */
export function offsetOf(symbol: AssemblySymbol): number {
  return symbol.section!.offsetAt(symbol.position, symbol.part);
}
