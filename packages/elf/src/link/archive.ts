// A static library in the format of GNU `ar`. Its first member is an index from symbols to the others.
import type { ElfMachine } from "../object/model.ts";
import { byteString, fileTypeFor } from "../object/reader.ts";
import { LinkError, type LinkFile } from "./contract.ts";

const MAGIC = "!<arch>\n";
const THIN_MAGIC = "!<thin>\n";
const HEADER_SIZE = 60;

/** Whether the bytes are an archive. */
export function isArchive(bytes: Uint8Array): boolean {
  return [MAGIC, THIN_MAGIC].includes(byteString(bytes.subarray(0, MAGIC.length)));
}

/** Whether an archive's objects are for another machine, as far as its first one tells. */
export function isArchiveForOther(bytes: Uint8Array, machine: ElfMachine): boolean {
  // The index starts with its count and the offset of a member, both big-endian.
  const index = MAGIC.length + HEADER_SIZE;
  if (bytes.length < index + 8) return false;
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  const member = bytes.subarray(view.getUint32(index + 4) + HEADER_SIZE);
  return view.getUint32(index) > 0 && member[0] === 0x7f && fileTypeFor(member, machine) === undefined;
}

/** An archive, from which each member can be taken once. */
export class Archive {
  private readonly file: LinkFile;
  private readonly offsets = new Map<string, number>();
  private readonly taken = new Set<number>();
  private readonly longNames: string = "";

  constructor(file: LinkFile) {
    this.file = file;
    if (file.bytes.length === MAGIC.length) return;
    if (byteString(file.bytes.subarray(0, MAGIC.length)) === THIN_MAGIC)
      throw new LinkError(`the thin archive ${file.name} is not supported`, ["name its objects, or make it without T"]);
    const { name, bytes } = this.member(MAGIC.length);
    if (name !== "/") throw new LinkError(`the archive ${file.name} has no index`, ["run ranlib on it"]);
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const count = view.getUint32(0);
    const names = byteString(bytes.subarray(4 + 4 * count)).split("\0");
    for (let i = count - 1; i >= 0; i--) this.offsets.set(names[i], view.getUint32(4 + 4 * i));
    const next = MAGIC.length + HEADER_SIZE + bytes.length + (bytes.length & 1);
    const second = next < file.bytes.length ? this.member(next) : undefined;
    if (second?.name === "//") this.longNames = byteString(second.bytes);
  }

  /** The member that defines a symbol, unless there is none or it has been taken. */
  take(symbol: string): LinkFile | undefined {
    const offset = this.offsets.get(symbol);
    if (offset === undefined || this.taken.has(offset)) return undefined;
    this.taken.add(offset);
    const { name, bytes } = this.member(offset);
    const [fullName] = (name[0] === "/" ? this.longNames.slice(Number(name.slice(1))) : name).split("/", 1);
    return { name: `${this.file.name}(${fullName})`, bytes };
  }

  private member(offset: number): LinkFile {
    const { bytes } = this.file;
    const start = offset + HEADER_SIZE;
    const header = byteString(bytes.subarray(offset, start));
    const end = start + Number(header.slice(48, 58));
    if (!header.endsWith("`\n") || !(end <= bytes.length)) throw new RangeError("a member is cut short");
    return { name: header.slice(0, 16).trimEnd(), bytes: bytes.subarray(start, end) };
  }
}
