// Formatted output whose format leaves nothing to interpret: plain text, one character or one string. The simpler
// functions return other numbers, so the result must be unused.
import { type CallInstruction, constants, types, type Value } from "@ordo/core";
import type { Combiner } from "./combiner.ts";
import { constantBytes, type Entry, libraryCall, type Simplifier, transfer } from "./library.ts";

/** What a format prints: text that is in memory already, a character or a string, perhaps with a newline after it. */
type Output = "text" | "%c" | "%s" | "%s\n";
type Writer = (
  output: Output,
  text: string,
  args: Value[],
  call: CallInstruction,
  combiner: Combiner,
) => Value | undefined;

/** `format` is the index of that parameter. */
const formatted =
  (format: number, write: Writer): Simplifier =>
  (call, args, combiner) => {
    const bytes = call.hasUses ? undefined : constantBytes(args[format], Infinity, true, combiner);
    if (bytes === undefined) return undefined;
    const text = String.fromCharCode(...bytes);
    const type = args.at(format + 1)?.type;
    const isOneValue = text === "%c" ? type === types.i32 : (text === "%s" || text === "%s\n") && type === types.ptr;
    if (!isOneValue && text.includes("%")) return undefined;
    return write(isOneValue ? (text as Output) : "text", text, args, call, combiner) && combiner.erase(call);
  };

const toStandardOutput: Writer = (output, text, [, value], call, combiner) => {
  const character =
    output === "%c" ? value : text.length === 1 ? constants.int(types.i32, text.charCodeAt(0)) : undefined;
  if (character !== undefined) return libraryCall("putchar", "ii", call, combiner)?.(character);
  const puts = libraryCall("puts", "ip", call, combiner);
  if (output === "%s\n") return puts?.(value);
  // A new string is encoded as UTF-8, which leaves only ASCII as it is.
  return output === "text" && /^[\t\n -~]*\n$/.test(text)
    ? puts?.(combiner.builder.string(text.slice(0, -1)))
    : undefined;
};

const toFile: Writer = (output, text, [file, format, value], call, combiner) => {
  if (output === "%c") return libraryCall("fputc", "iip", call, combiner)?.(value, file);
  if (output === "%s") return libraryCall("fputs", "ipp", call, combiner)?.(value, file);
  if (output !== "text" || text === "") return undefined;
  const [size, count] = [text.length, 1].map((number) => constants.int(combiner.layout.indexType, number));
  return libraryCall("fwrite", "zpzzp", call, combiner)?.(format, size, count, file);
};

const toBuffer: Writer = (output, text, [target, format, value], call, combiner) => {
  if (output === "%s") return libraryCall("strcpy", "ppp", call, combiner)?.(target, value);
  const size = constants.int(combiner.layout.indexType, text.length + 1);
  return output === "text" ? transfer("memcpy", [target, format, size], combiner) : undefined;
};

/** The functions of `<stdio.h>`. */
export const OUTPUT: readonly Entry[] = [
  ["printf", ["ip.", formatted(0, toStandardOutput)]],
  ["fprintf", ["ipp.", formatted(1, toFile)]],
  ["sprintf", ["ipp.", formatted(1, toBuffer)]],
];
