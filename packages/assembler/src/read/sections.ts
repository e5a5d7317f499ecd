// The directives that choose a section.
import { CompileError, nameFromBytes } from "@ordo/core";
import { SECTION_FLAGS, SECTION_TYPES, type Section } from "../section.ts";
import { type Arguments, type Directives, spelled } from "./directive.ts";
import { isString } from "./tokens.ts";

function switchTo(args: Arguments, section: Section): void {
  args.previousSection = args.output.current;
  args.output.switchTo(section);
}

function readName({ statement }: Arguments): string {
  if (statement.isAtEnd) throw statement.unexpected("a name");
  return isString(statement.peek()) ? nameFromBytes(statement.string()) : statement.rawText(",");
}

function readType(args: Arguments): Section["type"] {
  const name = args.typeName();
  const type = /^(?:0x[\da-f]{1,8}|\d{1,9})$/i.test(name) ? Number(name) : SECTION_TYPES.find((each) => each === name);
  if (type === undefined) throw new CompileError(`the section type '${name}' is not supported`);
  return type;
}

/** `name, "flags", @type, entry size, linked symbol, group, comdat, unique, number`, as far as the flags ask. */
function readSection(args: Arguments): Section {
  const { statement, output } = args;
  const acceptWord = (word: string): boolean =>
    statement.peek(1) === word && statement.accept(",") && statement.accept(word);
  const name = readName(args);
  const flags = statement.accept(",") ? nameFromBytes(statement.string()) : "";
  const unknown = [...flags].find((flag) => !`${SECTION_FLAGS}G?`.includes(flag));
  if (unknown !== undefined) throw new CompileError(`the section flag '${unknown}' is not supported`);
  const type = statement.accept(",") ? readType(args) : undefined;
  const entrySize = flags.includes("M") ? args.optional(1) : 0;
  const linkedTo = flags.includes("o") && !acceptWord("0") && statement.accept(",") ? args.symbol() : undefined;
  let { group, isComdat }: Partial<Section> = flags.includes("?") ? output.current : {};
  if (flags.includes("G")) {
    statement.expect(",");
    group = readName(args);
    isComdat = acceptWord("comdat");
  }
  const unique = acceptWord("unique") ? args.optional(0) : undefined;
  return output.section(name, { flags, type, entrySize, linkedTo, group, isComdat, unique });
}

export const SECTION_DIRECTIVES: Directives = {
  ".text": (args) => switchTo(args, args.output.section(".text")),
  ".data": (args) => switchTo(args, args.output.section(".data")),
  ".bss": (args) => switchTo(args, args.output.section(".bss")),
  ".section": (args) => switchTo(args, readSection(args)),
  ".previous": (args) => switchTo(args, args.previousSection),
  ".pushsection"(args) {
    args.pushedSections.push([args.output.current, args.previousSection]);
    switchTo(args, readSection(args));
  },
  ".popsection"(args) {
    const saved = args.pushedSections.pop();
    if (saved === undefined) throw new CompileError(".popsection has no .pushsection before it");
    args.output.switchTo(saved[0]);
    args.previousSection = saved[1];
  },
  // These only say where the text came from.
  ...spelled(".file .ident", ({ statement }) => void statement.rawText()),
};
