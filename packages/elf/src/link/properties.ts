// The note in which code says what protections it suits. The output suits those that all of its objects do.
import { alignUp, ByteWriter } from "@ordo/assembler";
import { ElfSection, SectionFlag, SectionType } from "../object/model.ts";
import type { LinkTarget } from "./contract.ts";

export const PROPERTY_NOTE = ".note.gnu.property";
const NOTE_GNU_PROPERTY = 5;
/** Three lengths and types, and the name "GNU". */
const HEADER_SIZE = 16;

/** The mask that a section of notes gives a property. Whatever is cut short claims nothing. */
function featuresIn({ bytes }: ElfSection, property: number, word: number): number {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const read = (offset: number): number => (offset + 4 <= bytes.length ? view.getUint32(offset, true) : 0);
  const padded = (size: number): number => alignUp(size, word);
  let features = 0;
  for (let note = 0, end = 0; note < bytes.length; note = end) {
    end = Math.min(note + HEADER_SIZE + padded(read(note + 4)), bytes.length);
    for (let at = note + HEADER_SIZE; at < end && read(note + 8) === NOTE_GNU_PROPERTY; at += 8 + padded(read(at + 4)))
      if (read(at) === property) features |= read(at + 8);
  }
  return features;
}

/** The output's note, if it claims anything. `notes` has the sections of that name in each object. */
export function commonProperties(
  notes: readonly (readonly ElfSection[])[],
  { protections, machine }: LinkTarget,
): ElfSection | undefined {
  if (protections === undefined) return undefined;
  const { property } = protections;
  const word = machine.bits / 8;
  const features = notes.reduce(
    (common, own) => common & own.reduce((all, note) => all | featuresIn(note, property, word), 0),
    protections.features,
  );
  if (features === 0) return undefined;
  const out = new ByteWriter();
  for (const field of [4, 8 + word, NOTE_GNU_PROPERTY]) out.integer(field, 4);
  out.string("GNU");
  for (const field of [property, 4, features]) out.integer(field, 4);
  out.align(word);
  const section = new ElfSection(PROPERTY_NOTE, SectionType.Note, SectionFlag.Alloc);
  return Object.assign(section, { bytes: out.bytes, size: out.length, align: word });
}
