// Replacing a slot by its parts. A part with a type gets a slot that is only loaded and stored whole, ready to be
// promoted; any other stays memory. Each access or transfer is done piece by piece, one piece for each part it meets.
import {
  type AllocaInstruction,
  Builder,
  type CallInstruction,
  constants,
  type DataLayout,
  Flag,
  type Type,
  types,
  type Value,
} from "@ordo/core";
import { eraseIfDead } from "@ordo/transform";
import { extractBytes, insertBytes, placeBytes, repeatByte } from "./bytes.ts";
import { indexAtOrBefore, type Part } from "./partition.ts";
import type { Access, SlotUses, Transfer } from "./slices.ts";

/** The alignment of the address `offset` bytes past one that is aligned to `align`. */
export function alignAt(align: number, offset: number): number {
  return offset % align === 0 ? align : (offset % align) & -(offset % align);
}

class SlotRewriter {
  /** By part; nothing for one whose contents never matter. */
  readonly slots: (AllocaInstruction | undefined)[];
  private readonly starts: number[];
  private readonly builder: Builder;
  private readonly layout: DataLayout;

  constructor(
    slot: AllocaInstruction,
    private readonly parts: readonly Part[],
  ) {
    this.builder = new Builder(slot);
    this.layout = slot.function.module.dataLayout;
    this.starts = parts.map((part) => part.start);
    this.slots = parts.map(({ start, end, type, isLive }) => {
      if (!isLive) return undefined;
      const made = this.builder.alloca(type ?? types.array(types.i8, end - start), 1, alignAt(slot.align, start));
      made.name = slot.name === "" || parts.length === 1 ? slot.name : `${slot.name}.${start}`;
      return made;
    });
  }

  private address(index: number, offset: number): Value {
    return this.builder.offset(this.slots[index]!, offset - this.parts[index].start, Flag.InBounds);
  }

  private alignment(index: number, offset: number): number {
    return alignAt(this.slots[index]!.align, offset - this.parts[index].start);
  }

  /** The value of `type` at `offset` in the old slot, which lies within one part. */
  private read(index: number, offset: number, type: Type): Value {
    const { builder } = this;
    const part = this.parts[index];
    if (!part.isLive) return constants.undef(type);
    if (part.type === undefined)
      return builder.load(type, this.address(index, offset), { align: this.alignment(index, offset) });
    return extractBytes(builder, builder.load(part.type, this.slots[index]!), offset - part.start, type);
  }

  private write(index: number, offset: number, value: Value): void {
    const { builder } = this;
    const { type, start, end } = this.parts[index];
    const slot = this.slots[index]!;
    if (type === undefined) builder.store(value, this.address(index, offset), { align: this.alignment(index, offset) });
    else if (this.layout.storeSizeOf(value.type) === end - start)
      builder.store(extractBytes(builder, value, 0, type), slot);
    else builder.store(insertBytes(builder, builder.load(type, slot), offset - start, value), slot);
  }

  /** The type in which the bytes of a part from `from` up to `to` are moved. */
  private pieceType(index: number, from: number, to: number): Type {
    const { type, start, end } = this.parts[index];
    return type !== undefined && to - from === end - start ? type : types.int((to - from) * 8);
  }

  rewriteAccess({ start, end, instruction }: Access): void {
    const { builder, parts } = this;
    const first = indexAtOrBefore(this.starts, start);
    const type = instruction.accessType;
    if (parts[first].type === type && parts[first].start === start) {
      instruction.setOperand(instruction.operandCount - 1, this.slots[first]!);
      return;
    }
    builder.moveTo(instruction);
    const isWithinOne = end <= parts[first].end;
    let loaded: Value | undefined;
    for (let index = first; index < parts.length && parts[index].start < end; index++) {
      if (!parts[index].isLive) continue;
      const from = Math.max(start, parts[index].start);
      const piece = isWithinOne ? type : this.pieceType(index, from, Math.min(end, parts[index].end));
      if (instruction.kind === "store") {
        this.write(index, from, extractBytes(builder, instruction.value, from - start, piece));
      } else {
        const placed = placeBytes(builder, this.read(index, from, piece), from - start, type);
        loaded = loaded === undefined ? placed : builder.binary("or", loaded, placed, Flag.Disjoint);
      }
    }
    if (instruction.kind === "load") instruction.replaceAllUsesWith(loaded ?? constants.undef(type));
    instruction.erase();
  }

  rewriteTransfer(transfer: Transfer): void {
    const { parts } = this;
    const { start, end, instruction } = transfer;
    this.builder.moveTo(instruction);
    for (let index = indexAtOrBefore(this.starts, start); index < parts.length && parts[index].start < end; index++) {
      const from = Math.max(start, parts[index].start);
      const to = Math.min(end, parts[index].end);
      if (parts[index].isLive && from < to) this.transferPiece(transfer, index, from, to);
    }
    instruction.erase();
  }

  private transferPiece({ start, instruction, direction }: Transfer, index: number, from: number, to: number): void {
    const { builder } = this;
    const far = direction === "out" ? 0 : 1;
    const other =
      direction === "fill"
        ? instruction.operand(1)
        : builder.offset(instruction.operand(far), from - start, Flag.InBounds);
    const align = alignAt(instruction.attributes.parameter(far).number("align") || 1, from - start);
    if (this.parts[index].type === undefined) {
      const near = this.address(index, from);
      const piece = builder.insert(instruction.clone());
      piece.setOperand(far, other);
      piece.setOperand(1 - far, near);
      piece.setOperand(2, constants.int(instruction.operand(2).type, to - from));
      piece.attachments = [];
      realign(piece, 1 - far, this.alignment(index, from));
      if (direction !== "fill") realign(piece, far, align);
      return;
    }
    const type = this.pieceType(index, from, to);
    if (direction === "out") builder.store(this.read(index, from, type), other, { align });
    else
      this.write(
        index,
        from,
        direction === "in" ? builder.load(type, other, { align }) : repeatByte(builder, other, type),
      );
  }

  rewriteMarker(marker: CallInstruction): void {
    const cutsLiveRange = marker.intrinsic === "lifetime.start" && marker.block !== marker.function.entry;
    for (let index = 0; index < this.slots.length; index++) {
      const slot = this.slots[index];
      if (slot === undefined || (this.parts[index].type !== undefined && !cutsLiveRange)) continue;
      const copy = marker.clone();
      copy.setOperand(0, slot);
      copy.moveBefore(marker);
    }
    marker.erase();
  }
}

function realign(call: CallInstruction, argument: number, align: number): void {
  const set = call.attributes.parameter(argument).without("dereferenceable").with("align", align);
  call.attributes = call.attributes.withParameter(argument, set);
}

/** Replaces a slot by one for each live part, and returns those. */
export function rewriteSlot(slot: AllocaInstruction, uses: SlotUses, parts: readonly Part[]): AllocaInstruction[] {
  const rewriter = new SlotRewriter(slot, parts);
  const { accesses, transfers, markers, addresses } = uses;
  const fn = slot.function;
  const declarations = fn.debugRecords?.takeDeclarations(slot) ?? [];
  for (let i = 0; i < accesses.length; i++) rewriter.rewriteAccess(accesses[i]);
  for (let i = 0; i < transfers.length; i++) rewriter.rewriteTransfer(transfers[i]);
  for (let i = 0; i < markers.length; i++) rewriter.rewriteMarker(markers[i]);
  for (let i = 0; i < addresses.length; i++) addresses[i].erase();
  for (let i = 0; i < transfers.length; i++) {
    const { instruction, direction } = transfers[i];
    const other = instruction.operand(direction === "out" ? 0 : 1);
    if (other.kind === "getelementptr") eraseIfDead(other);
  }
  for (const [index, made] of rewriter.slots.entries()) {
    const { start, end } = parts[index];
    for (const declaration of declarations) {
      const moved = made && declaration.movedTo(made, start, end - start);
      if (moved !== undefined) fn.addDebugRecord(moved, slot);
    }
  }
  return rewriter.slots.filter((made) => made !== undefined);
}
