// The directives that define symbols and say who sees them.
import { CompileError } from "@ordo/core";
import { type AssemblySymbol, addressOf, describeSymbol } from "../symbol.ts";
import { type Arguments, type Directive, type Directives, spelled } from "./directive.ts";
import { isAbsolute, toExpression } from "./expressions.ts";

// biome-ignore format: one type a group
const TYPES: ReadonlyMap<string, AssemblySymbol["type"]> = new Map(Object.entries({
  function: "function", STT_FUNC: "function", object: "object", STT_OBJECT: "object", notype: "none", STT_NOTYPE: "none",
  tls_object: "tls", STT_TLS: "tls", gnu_indirect_function: "ifunc", STT_GNU_IFUNC: "ifunc",
} as const));

const COMMON_ALIGN = 16;

function forEachSymbol(change: (symbol: AssemblySymbol, args: Arguments) => unknown): Directive {
  return (args) => void args.statement.list(() => change(args.symbol(), args));
}

/** Sets a name to the expression that comes next. It may be set again, and is then what later statements see. */
export function assign(name: string, args: Arguments): void {
  const { output, expressions } = args;
  const value = args.sum();
  let symbol = output.symbol(name);
  if (symbol.equals !== undefined) {
    const { binding, visibility } = symbol;
    Object.assign(symbol, { isTemporary: true, binding: "local" });
    output.symbols.delete(name);
    symbol = Object.assign(output.symbol(name), { binding, visibility });
  }
  if (isAbsolute(value)) expressions.numbers.set(name, value.addend);
  else expressions.numbers.delete(name);
  // A number too wide for a symbol can still be used by the statements that follow.
  const isWide = !Number.isSafeInteger(Number(value.addend));
  if (!isWide || !isAbsolute(value) || symbol.binding === "global") output.equate(symbol, toExpression(value));
}

function allocate(args: Arguments, isLocal: boolean): void {
  const { output } = args;
  const symbol = args.beforeComma(args.symbol());
  const [size, align] = [args.number(), args.optional(COMMON_ALIGN) || 1];
  if ((align & (align - 1)) !== 0) throw new CompileError(`${align} is not an alignment`);
  symbol.type = "object";
  if (!isLocal && !args.locals.has(symbol)) {
    symbol.binding = "global";
    output.common(symbol, size, align);
    return;
  }
  const section = output.current;
  output.switchTo(output.section(".bss"));
  output.align(align);
  output.label(symbol);
  output.zeros(size);
  output.setSize(symbol, addressOf(undefined, size));
  output.switchTo(section);
}

function noteVersion(args: Arguments): void {
  const { statement } = args;
  const symbol = args.beforeComma(args.symbol());
  const name = statement.rawText(",").replaceAll('"', "");
  const option = statement.accept(",") ? statement.next() : "";
  if (!/^[^@]+@{1,3}[^@]*$/.test(name)) throw new CompileError(`expected NAME@VERSION, but found '${name}'`);
  if (!/^(?:|local|hidden|remove)$/.test(option)) throw new CompileError(`.symver has no option '${option}'`);
  args.versions.push([symbol, name, option]);
}

/** A definition gets its versioned name as a second one, and a reference gets it in place of its own. */
export function nameVersions({ output, versions }: Arguments): void {
  for (const [symbol, name] of versions) {
    if (symbol.isDefined) {
      const { binding, visibility, type } = symbol;
      const alias = Object.assign(output.symbol(name.replace("@@@", "@@")), { binding, visibility, type });
      if (alias.equals?.symbol !== symbol) output.equate(alias, addressOf(symbol));
    } else if (/[^@]@@[^@]/.test(name)) {
      throw new CompileError(`${describeSymbol(symbol)} is a default version, but this module does not define it`);
    } else symbol.name = name.replace("@@@", "@");
  }
  for (const [symbol, name, option] of versions) {
    const isRemoved = option === "remove" || name.includes("@@@");
    if (!symbol.isDefined) continue;
    if (isRemoved) symbol.isTemporary = true;
    if (isRemoved || option === "local") symbol.binding = "local";
    if (option === "hidden") symbol.visibility = "hidden";
  }
}

export const SYMBOL_DIRECTIVES: Directives = {
  ...spelled(
    ".globl .global",
    forEachSymbol((symbol) => symbol.binding === "weak" || Object.assign(symbol, { binding: "global" })),
  ),
  ".weak": forEachSymbol((symbol) => Object.assign(symbol, { binding: "weak" })),
  ".local": forEachSymbol((symbol, { locals }) => locals.add(Object.assign(symbol, { binding: "local" }))),
  ".hidden": forEachSymbol((symbol) => Object.assign(symbol, { visibility: "hidden" })),
  ".protected": forEachSymbol((symbol) => Object.assign(symbol, { visibility: "protected" })),
  ".internal": forEachSymbol((symbol) => Object.assign(symbol, { visibility: "internal" })),
  // A name that is not defined is another module's in any case.
  ".extern": forEachSymbol(() => {}),
  ".type"(args) {
    const symbol = args.symbol();
    args.statement.accept(",");
    const name = args.typeName();
    if (!TYPES.has(name)) throw new CompileError(`the symbol type '${name}' is not supported`);
    symbol.type = TYPES.get(name)!;
  },
  ".size": (args) => args.output.setSize(args.beforeComma(args.symbol()), toExpression(args.sum())),
  ...spelled(".set .equ", (args) => assign(args.beforeComma(args.expressions.name(args.statement)), args)),
  ".equiv"(args) {
    const symbol = args.beforeComma(args.symbol());
    if (symbol.isDefined) throw new CompileError(`the symbol ${describeSymbol(symbol)} is defined twice`);
    assign(symbol.name, args);
  },
  ".comm": (args) => allocate(args, false),
  ".lcomm": (args) => allocate(args, true),
  ".symver": noteVersion,
};
