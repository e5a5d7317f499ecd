// Writes a linked module. It names its functions, so that a stack trace does.
import { ByteWriter } from "@ordo/assembler";
import { type Image, PAGE_SIZE } from "./image.ts";

/** Something that the host can reach. */
export interface Export {
  readonly name: string;
  readonly kind: "function" | "memory" | "global";
  readonly index: number;
}

const EXPORT_KINDS = { function: 0, memory: 2, global: 3 } as const;
const [I32_CONST, END, FUNCREF] = [0x41, 0x0b, 0x70];
/** A longer run of padding starts a new segment. */
const LONGEST_PADDING = 64;

class Writer extends ByteWriter {
  sized(bytes: Uint8Array): void {
    this.uleb(bytes.length);
    this.append(bytes);
  }

  name(text: string): void {
    this.sized(new TextEncoder().encode(text));
  }

  list<Item>(items: readonly Item[], write: (item: Item, index: number) => void): void {
    this.uleb(items.length);
    items.forEach(write);
  }

  constant(value: number): void {
    this.byte(I32_CONST);
    this.sleb(value | 0);
    this.byte(END);
  }

  section(id: number, write: (out: Writer) => void): void {
    const contents = new Writer();
    write(contents);
    this.byte(id);
    this.sized(contents.bytes);
  }
}

/** Neighbouring segments as one, since an engine takes only so many. */
function joinSegments(image: Image): { readonly address: number; readonly contents: ByteWriter }[] {
  const runs: { address: number; contents: ByteWriter }[] = [];
  for (const segment of image.segments) {
    const address = image.places.get(segment)!;
    const gapTo = (run: (typeof runs)[number]): number => address - run.address - run.contents.length;
    if (runs.length === 0 || gapTo(runs.at(-1)!) > LONGEST_PADDING) runs.push({ address, contents: new ByteWriter() });
    runs.at(-1)!.contents.zeros(gapTo(runs.at(-1)!));
    runs.at(-1)!.contents.append(image.relocated(segment));
  }
  return runs;
}

/** The bytes of the module. */
export function writeModule(image: Image, exports: readonly Export[]): Uint8Array {
  // Relocating adds to the types, the table and the globals, so it comes first.
  const bodies = image.functions.map((chunk) => image.relocated(chunk));
  const runs = joinSegments(image);
  const all = [...image.imports, ...image.functions];
  for (const { signature } of all) image.typeIndex(signature);

  const file = new Writer();
  file.append([0, 0x61, 0x73, 0x6d, 1, 0, 0, 0]);
  const section = <Item>(id: number, items: readonly Item[], write: (out: Writer, item: Item) => void): void => {
    if (items.length > 0) file.section(id, (out) => out.list(items, (item) => write(out, item)));
  };
  section(1, [...image.signatures.keys()], (out, signature) =>
    out.append(Array.from(signature, (each) => each.charCodeAt(0))),
  );
  section(2, image.imports, (out, { module, field, signature }) => {
    out.name(module);
    out.name(field);
    out.byte(0);
    out.uleb(image.typeIndex(signature));
  });
  section(3, image.functions, (out, { signature }) => out.uleb(image.typeIndex(signature)));
  section(4, [image.table.size + 1], (out, size) => {
    out.append([FUNCREF, 0]);
    out.uleb(size);
  });
  section(5, [image.memorySize / PAGE_SIZE], (out, pages) => {
    out.byte(0);
    out.uleb(pages);
  });
  section(6, image.globals, (out, { bytes }) => out.append(bytes));
  section(7, exports, (out, { name, kind, index }) => {
    out.name(name);
    out.byte(EXPORT_KINDS[kind]);
    out.uleb(index);
  });
  section(9, image.table.size > 0 ? [[...image.table.keys()]] : [], (out, functions) => {
    out.byte(0);
    out.constant(1);
    out.list(functions, (index) => out.uleb(index));
  });
  section(10, bodies, (out, body) => out.sized(body));
  section(11, runs, (out, { address, contents }) => {
    out.byte(0);
    out.constant(address);
    out.sized(contents.bytes);
  });
  file.section(0, (out) => {
    out.name("name");
    out.section(1, (names) =>
      names.list(all, ({ name }, index) => {
        names.uleb(index);
        names.name(name);
      }),
    );
  });
  return file.bytes;
}
