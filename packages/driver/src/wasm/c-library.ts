// The few C functions that a module gets from Ordo when it is linked with no C library. `docs/webassembly.md` lists them.
import { mathematics } from "./mathematics.ts";
import { type Arguments, format } from "./printf.ts";

/** A function that a module imports. Its arguments are numbers, and `bigint`s for `i64`. */
export type HostFunction = (...args: never[]) => unknown;

/** Thrown through the program's frames by `exit`. */
export class Exit {
  constructor(readonly status: number) {}
}

const PAGE_SIZE = 1 << 16;
const ALIGNMENT = 16;

/** The functions, over the memory of one instance. */
export class CLibrary {
  private memory: WebAssembly.Memory = null!;
  private heapEnd = 0;
  /** Blocks have sizes that are powers of two, and a freed one waits for another request of its size. */
  private readonly sizes = new Map<number, number>();
  private readonly freed = new Map<number, number[]>();

  /** Gives it the exports of its instance, before any function is called. */
  attach(exports: WebAssembly.Exports): void {
    this.memory = exports.memory as WebAssembly.Memory;
    this.heapEnd = (exports.__heap_base as WebAssembly.Global).value >>> 0;
  }

  /** Those that a compiler may call though the source does not. */
  get implied(): Record<string, HostFunction> {
    const memcmp = (a: number, b: number, length: number): number => {
      const [first, second] = [this.bytesAt(a, length), this.bytesAt(b, length)];
      const at = first.findIndex((byte, i) => byte !== second[i]);
      return at < 0 ? 0 : first[at] - second[at];
    };
    const memmove = (target: number, source: number, length: number): number => {
      this.bytesAt(target, length).set(this.bytesAt(source, length));
      return target;
    };
    const memset = (target: number, byte: number, length: number): number =>
      this.bytesAt(target, length).fill(byte).byteOffset;
    const strlen = (text: number): number => this.stringAt(text).length;
    return {
      ...mathematics(() => new DataView(this.memory.buffer)),
      memcmp,
      bcmp: memcmp,
      memcpy: memmove,
      memmove,
      memset,
      strlen,
    };
  }

  /** All of them, for a program whose standard output goes to `write`. */
  all(write: (bytes: Uint8Array) => void): Record<string, HostFunction> {
    const print = (text: string): number => {
      write(Uint8Array.from(text, (character) => character.charCodeAt(0)));
      return text.length;
    };
    const order = (a: string, b: string): number => Number(a > b) - Number(a < b);
    return {
      ...this.implied,
      printf: (pattern: number, list: number) => print(format(this.stringAt(pattern), this.argumentsAt(list))),
      snprintf: (target: number, size: number, pattern: number, list: number) => {
        const text = format(this.stringAt(pattern), this.argumentsAt(list));
        if (size !== 0) this.putString(target, text.slice(0, (size >>> 0) - 1));
        return text.length;
      },
      puts: (text: number) => print(`${this.stringAt(text)}\n`),
      putchar: (byte: number) => print(String.fromCharCode(byte & 255)) * (byte & 255),
      strcmp: (a: number, b: number) => order(this.stringAt(a), this.stringAt(b)),
      strncmp: (a: number, b: number, most: number) =>
        order(this.stringAt(a, most >>> 0), this.stringAt(b, most >>> 0)),
      strcpy: (target: number, source: number) => this.putString(target, this.stringAt(source)),
      malloc: (size: number) => this.allocate(size >>> 0),
      calloc: (count: number, size: number) => {
        const block = this.allocate((count >>> 0) * (size >>> 0));
        return block && this.bytesAt(block, this.sizes.get(block)!).fill(0).byteOffset;
      },
      realloc: (block: number, size: number) => this.reallocate(block >>> 0, size >>> 0),
      free: (block: number) => this.free(block >>> 0),
      exit: (status: number) => {
        throw new Exit(status);
      },
      abort: () => {
        throw new WebAssembly.RuntimeError("abort was called");
      },
    };
  }

  /** The `argv` for some arguments. */
  argumentVector(args: readonly string[]): number {
    const vector = this.allocate(4 * args.length + 4);
    args.forEach((text, i) => {
      const bytes = new TextEncoder().encode(`${text}\0`);
      const address = this.allocate(bytes.length);
      this.bytesAt(address, bytes.length).set(bytes);
      new DataView(this.memory.buffer).setUint32(vector + 4 * i, address, true);
    });
    return vector;
  }

  private bytesAt(address: number, length: number): Uint8Array {
    return new Uint8Array(this.memory.buffer, address >>> 0, length >>> 0);
  }

  private stringAt(address: number, most = Infinity): string {
    const bytes = new Uint8Array(this.memory.buffer, address >>> 0);
    let text = "";
    for (let i = 0; i < most && bytes[i]; i++) text += String.fromCharCode(bytes[i]);
    return text;
  }

  private putString(address: number, text: string): number {
    this.bytesAt(address, text.length + 1).set(Uint8Array.from(`${text}\0`, (character) => character.charCodeAt(0)));
    return address;
  }

  /** A caller leaves its variable arguments in memory, each aligned to its size. */
  private argumentsAt(list: number): Arguments {
    const view = new DataView(this.memory.buffer);
    let end = list >>> 0;
    const next = (size: number): number => {
      end = Math.ceil(end / size) * size + size;
      return end - size;
    };
    return {
      int: () => view.getInt32(next(4), true),
      long: () => view.getBigInt64(next(8), true),
      double: () => view.getFloat64(next(8), true),
      string: (most) => this.stringAt(view.getInt32(next(4), true), most),
    };
  }

  private allocate(wanted: number): number {
    const size = 2 ** Math.ceil(Math.log2(Math.max(wanted, ALIGNMENT)));
    let block = this.freed.get(size)?.pop();
    if (block === undefined) {
      if (this.heapEnd + size >= 2 ** 32) return 0;
      const lacking = this.heapEnd + size - this.memory.buffer.byteLength;
      if (lacking > 0) this.memory.grow(Math.ceil(lacking / PAGE_SIZE));
      block = this.heapEnd;
      this.heapEnd += size;
    }
    this.sizes.set(block, size);
    return block;
  }

  private reallocate(old: number, wanted: number): number {
    const size = this.sizes.get(old) ?? 0;
    if (wanted <= size) return old;
    const block = this.allocate(wanted);
    if (block === 0) return 0;
    this.bytesAt(block, size).set(this.bytesAt(old, size));
    this.free(old);
    return block;
  }

  private free(block: number): void {
    if (block === 0) return;
    const size = this.sizes.get(block);
    if (size === undefined) throw new WebAssembly.RuntimeError("free was given what malloc did not return");
    this.sizes.delete(block);
    if (!this.freed.get(size)?.push(block)) this.freed.set(size, [block]);
  }
}
