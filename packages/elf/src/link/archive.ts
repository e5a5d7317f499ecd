// A static library in the format of GNU `ar`. Its first member is an index from symbols to the others.
import { byteString } from "../object/reader.ts";
import { LinkError, type LinkFile } from "./contract.ts";

const MAGIC = "!<arch>\n";
const HEADER_SIZE = 60;

/** Whether the bytes are an archive. */
export function isArchive(bytes: Uint8Array): boolean {
  return byteString(bytes.subarray(0, MAGIC.length)) === MAGIC;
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
