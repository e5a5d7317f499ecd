// A section being assembled: fixed bytes, with variable parts (branches, padding, LEB128 distances) between them. Until
// layout, a place is an offset in the fixed bytes and a count of the parts before it.
//
// Layout starts with every part at its smallest and grows those that do not fit, until none does. Real code settles
// in a few rounds. A chain of branches that each push the next out of reach would take a round apiece, so after a
// fixed number the rest are judged as if everything were at its largest, which keeps layout linear.
import { CompileError } from "@ordo/core";
import { alignUp, ByteWriter, ulebSize } from "../bytes.ts";
import type { FixupKind, MachineEncoding, RelaxableBranch } from "../machine.ts";
import type { Section } from "../section.ts";
import { type AssemblySymbol, addressOf, type Expression } from "../symbol.ts";

/** A place. Layout makes `offset` count every byte before it, and `part` zero. */
interface Mark {
  offset: number;
  part: number;
}

/** A field whose value is not known yet. Without a `kind` it is `size` bytes of data. */
export interface Field extends Mark {
  readonly kind: FixupKind | undefined;
  readonly size: number;
  readonly value: Expression;
}

/** Bytes whose number depends on the layout: a branch, a LEB128 distance from `start` to `target`, or else padding. */
class Part {
  readonly position: number;
  size: number;
  readonly largestSize: number;
  branch: RelaxableBranch | null = null;
  target: AssemblySymbol | null = null;
  start: AssemblySymbol | null = null;
  align = 1;
  fill = -1;

  constructor(position: number, size: number, largestSize: number) {
    this.position = position;
    this.size = size;
    this.largestSize = largestSize;
  }
}

const MAX_EXACT_ROUNDS = 12;
const MAX_ULEB_SIZE = 5;

/** The contents of one section of an object. */
export class SectionLayout {
  readonly section: Section;
  readonly machine: MachineEncoding;
  readonly fixed: ByteWriter = new ByteWriter();
  readonly fields: Field[] = [];
  align = 1;
  /** The size of a section that has no bytes in the file. */
  reserved = 0;
  /** Whether it has LEB128 distances, so that the sections which those measure must be laid out first. */
  measuresOthers = false;
  private readonly parts: Part[] = [];
  private readonly marks: Mark[] = [];
  /** For each count of parts, the bytes that so many take. */
  private readonly shifts: number[] = [0];

  constructor(section: Section, machine: MachineEncoding) {
    this.section = section;
    this.machine = machine;
  }

  private get position(): number {
    return this.fixed.length + this.reserved;
  }

  /** Puts `mark` at the current place. */
  mark<Kind extends Mark>(mark: Kind): Kind {
    mark.offset = this.position;
    mark.part = this.parts.length;
    if (mark.part > 0) this.marks.push(mark);
    return mark;
  }

  addField(kind: FixupKind | undefined, size: number, value: Expression): void {
    this.fields.push(this.mark({ offset: 0, part: 0, kind, size, value }));
  }

  addZeros(count: number): void {
    if (this.section.type === "nobits") this.reserved += count;
    else this.fixed.zeros(count);
  }

  addBranch(branch: RelaxableBranch, target: AssemblySymbol): void {
    const part = this.addPart(branch.short.bytes.length, branch.long.bytes.length);
    part.branch = branch;
    part.target = target;
  }

  addUleb(start: AssemblySymbol, target: AssemblySymbol): void {
    const part = this.addPart(1, MAX_ULEB_SIZE);
    part.start = start;
    part.target = target;
    this.measuresOthers = true;
  }

  addPadding(align: number, maxPadding: number, fill: number): void {
    this.align = Math.max(this.align, align);
    const padding = alignUp(this.position, align) - this.position;
    if (this.parts.length > 0) {
      const part = this.addPart(0, Math.min(maxPadding, align - 1));
      part.align = align;
      part.fill = fill;
    } else if (padding > maxPadding) return;
    else if (this.section.type === "nobits") this.reserved += padding;
    else this.pad(this.fixed, padding, fill);
  }

  private addPart(size: number, largestSize: number): Part {
    const part = new Part(this.position, size, largestSize);
    this.parts.push(part);
    return part;
  }

  /** Whether the distance from here to `symbol` is the same in every program that the object is linked into. */
  isNear(symbol: AssemblySymbol): boolean {
    return symbol.section === this.section && symbol.binding === "local" && symbol.type !== "ifunc";
  }

  /** Gives every part its size, and every mark its offset. */
  layOut(): void {
    const { marks, shifts } = this;
    this.place();
    for (let round = 1; this.growWhatDoesNotFit(); round++) {
      if (round === MAX_EXACT_ROUNDS) {
        this.placeAtLargest();
        this.growWhatDoesNotFit();
      }
      this.place();
    }
    for (let i = 0; i < marks.length; i++) {
      marks[i].offset += shifts[marks[i].part];
      marks[i].part = 0;
    }
  }

  /** The laid-out bytes. A branch that leaves the section leaves a field behind. */
  assemble(): Uint8Array {
    const { parts } = this;
    const fixed = this.fixed.bytes;
    if (parts.length === 0) return fixed;
    const out = new ByteWriter(fixed.length + this.shifts[parts.length]);
    let copied = 0;
    for (let index = 0; index < parts.length; index++) {
      const part = parts[index];
      out.copy(fixed, copied, part.position);
      copied = part.position;
      if (part.branch !== null) this.writeBranch(out, part);
      else if (part.target === null) this.pad(out, part.size, part.fill);
      else out.uleb(this.distanceOf(part), part.size);
    }
    out.copy(fixed, copied, fixed.length);
    return out.bytes;
  }

  private writeBranch(out: ByteWriter, part: Part): void {
    const target = part.target!;
    const { bytes, fixup, fieldOffset, addend } = part.size < part.largestSize ? part.branch!.short : part.branch!.long;
    const offset = out.length + fieldOffset;
    out.copy(bytes, 0, bytes.length);
    if (this.isNear(target) && fixup.patch(out.room(0), offset, target.offset + addend - offset)) return;
    this.fields.push({ offset, part: 0, kind: fixup, size: 0, value: addressOf(target, addend) });
  }

  private pad(out: ByteWriter, count: number, fill: number): void {
    if (fill < 0 && this.section.flags.includes("x")) this.machine.fillCode(out, count);
    else if (fill <= 0) out.zeros(count);
    else out.append(new Uint8Array(count).fill(fill));
  }

  private distanceOf(part: Part): number {
    const { shifts, section } = this;
    const [start, end] = [part.start!, part.target!];
    const isKnown = end.section === section || (end.section !== undefined && start.part === 0 && end.part === 0);
    const distance = end.offset + shifts[end.part] - (start.offset + shifts[start.part]);
    if (isKnown && start.section === end.section && distance >= 0) return distance;
    throw new CompileError(`a LEB128 number in ${section.name} is not a known distance from a label to a later one`);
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
      if (branch === null) size = ulebSize(this.distanceOf(part));
      else if (this.isNear(target)) {
        const { short, reach } = branch;
        const distance =
          target.offset + shifts[target.part] + short.addend - (part.position + shifts[i] + short.fieldOffset);
        if (distance >= -reach && distance < reach) continue;
      }
      if (size <= part.size) continue;
      part.size = size;
      hasGrown = true;
    }
    return hasGrown;
  }
}
