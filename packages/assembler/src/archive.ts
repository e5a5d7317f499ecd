// A static library in the format of GNU `ar`. Its first member is an index from symbols to the others.
import { CompileError, type LinkInput } from "@ordo/core";

const MAGIC = "!<arch>\n";
const THIN_MAGIC = "!<thin>\n";
const HEADER_SIZE = 60;
const LONGEST_NAME = 256;

/** Whether the bytes are an archive. */
export function isArchive(bytes: Uint8Array): boolean {
  return [MAGIC, THIN_MAGIC].includes(textOf(bytes.subarray(0, MAGIC.length)));
}

const textOf = (bytes: Uint8Array): string => new TextDecoder().decode(bytes);

/** The bytes of an archive from one of its objects on, by which to tell what machine it is for. */
export function sampleOfArchive(bytes: Uint8Array): Uint8Array | undefined {
  // The index starts with its count and the offset of a member, both big-endian.
  const index = MAGIC.length + HEADER_SIZE;
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  if (bytes.length < index + 8 || view.getUint32(index) === 0) return undefined;
  return bytes.subarray(view.getUint32(index + 4) + HEADER_SIZE);
}

/** An archive, from which each member can be taken once. A damaged one throws a `RangeError`. */
export class Archive {
  private readonly file: LinkInput;
  private readonly offsets = new Map<string, number>();
  private readonly taken = new Set<number>();
  private readonly longNames: Uint8Array = new Uint8Array(0);

  constructor(file: LinkInput) {
    this.file = file;
    if (file.bytes.length === MAGIC.length) return;
    if (textOf(file.bytes.subarray(0, MAGIC.length)) === THIN_MAGIC)
      throw new CompileError(`the thin archive ${file.name} is not supported`, {
        notes: ["name its objects, or make it without T"],
      });
    const { name, bytes } = this.member(MAGIC.length);
    if (name !== "/") throw new CompileError(`the archive ${file.name} has no index`, { notes: ["run ranlib on it"] });
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const count = view.getUint32(0);
    const names = textOf(bytes.subarray(4 + 4 * count)).split("\0");
    for (let i = count - 1; i >= 0; i--) this.offsets.set(names[i], view.getUint32(4 + 4 * i));
    const next = MAGIC.length + HEADER_SIZE + bytes.length + (bytes.length & 1);
    const second = next < file.bytes.length ? this.member(next) : undefined;
    if (second?.name === "//") this.longNames = second.bytes;
  }

  /** The member that defines a symbol, unless there is none or it has been taken. */
  take(symbol: string): LinkInput | undefined {
    const offset = this.offsets.get(symbol);
    if (offset === undefined || this.taken.has(offset)) return undefined;
    this.taken.add(offset);
    const { name, bytes } = this.member(offset);
    const start = Number(name.slice(1));
    const [fullName] = (name[0] === "/" ? textOf(this.longNames.subarray(start, start + LONGEST_NAME)) : name).split(
      "/",
      1,
    );
    return { name: `${this.file.name}(${fullName})`, bytes };
  }

  private member(offset: number): LinkInput {
    const { bytes } = this.file;
    const start = offset + HEADER_SIZE;
    const header = textOf(bytes.subarray(offset, start));
    const end = start + Number(header.slice(48, 58));
    if (!header.endsWith("`\n") || !(end <= bytes.length)) throw new RangeError("a member is cut short");
    return { name: header.slice(0, 16).trimEnd(), bytes: bytes.subarray(start, end) };
  }
}
