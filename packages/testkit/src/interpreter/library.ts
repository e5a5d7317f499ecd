// The few functions of the C library that small test programs use.
import { floatToNumber } from "@ordo/core";
import { UndefinedBehaviour } from "./datum.ts";
import type { Memory } from "./memory.ts";

/** Thrown by `exit`, to end the run. */
export class Exit extends Error {
  readonly status: bigint;

  constructor(status: bigint) {
    super("exit");
    this.status = status;
  }
}

/** What a library function can reach. */
export interface Process {
  readonly memory: Memory;
  output: string;
}

function format(memory: Memory, template: string, args: bigint[], pointerBits: number): string {
  return template.replace(
    /%([-0]?)(\d*)(?:\.(\d+))?(hh?|ll?|z)?(.)/g,
    (whole, pad, width, precision, size, conversion) => {
      if (conversion === "%") return "%";
      const value = args.shift() ?? 0n;
      const bits = size === "ll" ? 64 : size === "l" || size === "z" ? pointerBits : 32;
      const texts: Record<string, () => string> = {
        d: () => `${BigInt.asIntN(bits, value)}`,
        i: () => texts.d(),
        u: () => `${value}`,
        x: () => value.toString(16),
        X: () => value.toString(16).toUpperCase(),
        c: () => String.fromCharCode(Number(value & 255n)),
        s: () => memory.string(value),
        f: () => floatToNumber("double", value).toFixed(Number(precision ?? 6)),
      };
      if (!Object.hasOwn(texts, conversion)) throw new RangeError(`the interpreter's printf does not know ${whole}`);
      const text = texts[conversion]();
      return pad === "-" ? text.padEnd(Number(width)) : text.padStart(Number(width), pad || " ");
    },
  );
}

/** The library's functions for one process, by name. */
export function libraryOf(
  process: Process,
  pointerBits: number,
): Map<string, (...args: bigint[]) => bigint | number | undefined> {
  const { memory } = process;
  const write = (text: string): number => {
    process.output += text;
    return text.length;
  };
  const compare = (a: bigint, b: bigint, size: bigint): number => {
    const [left, right] = [a, b].map((address) => memory.view(address, Number(size)));
    const index = left.findIndex((byte, i) => byte !== right[i]);
    return index < 0 ? 0 : left[index] - right[index];
  };
  return new Map(
    Object.entries({
      printf: (template: bigint, ...args: bigint[]) =>
        write(format(memory, memory.string(template), args, pointerBits)),
      puts: (text: bigint) => write(`${memory.string(text)}\n`),
      putchar: (code: bigint) => write(String.fromCharCode(Number(code & 255n))) && code,
      malloc: (size: bigint) => memory.allocate(Number(size)).start,
      calloc: (count: bigint, size: bigint) => memory.allocate(Number(count * size)).start,
      free: (address: bigint) => {
        if (address === 0n) return undefined;
        const allocation = memory.find(address);
        if (!allocation?.isLive || allocation.start !== Number(address))
          throw new UndefinedBehaviour("free of what is not allocated");
        allocation.isLive = false;
        return undefined;
      },
      memcmp: compare,
      bcmp: compare,
      strlen: (text: bigint) => memory.string(text).length,
      strcmp: (a: bigint, b: bigint) =>
        compare(a, b, BigInt(Math.min(memory.string(a).length, memory.string(b).length) + 1)),
      abort: () => {
        throw new Exit(134n);
      },
      exit: (status: bigint) => {
        throw new Exit(status);
      },
    }),
  );
}
