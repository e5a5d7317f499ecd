// How code reaches a global: directly, through the global offset table, or in one of the thread-local models.
import { Address, codeModelOf, isFarData, type Reference } from "@ordo/codegen";
import { constants, type Global } from "@ordo/core";
import { callClobbers } from "../abi/conventions.ts";
import { THREAD_LOCAL_CALL_32, THREAD_LOCAL_CALL_64 } from "../machine/pseudos.ts";
import { Relocation, Segment } from "../machine/relocations.ts";
import type { Code } from "./code.ts";
import { type General, imm } from "./operands.ts";
import { type Rules, rule } from "./rule.ts";

/** The ways to reach a global. A `far` one has its address in a constant, and the last three are thread-local. */
export type Access = "direct" | "far" | "table" | "localexec" | "initialexec" | "dynamic";

/** The cheapest way to reach `global` that holds wherever it turns out to be defined. */
export function accessOf(code: Code, global: Global): Access {
  const { threadLocal } = global;
  if (threadLocal === "none") {
    if (global.kind === "ifunc") return code.isPositionIndependent ? "table" : "direct";
    // A missing weak symbol is at address 0, which no offset from relocated code can reach.
    if (global.linkage === "extern_weak" && code.isPositionIndependent) return "table";
    if (global.isDsoLocal) return global.kind !== "function" && isFarData(global) ? "far" : "direct";
    return !code.isPositionIndependent && code.wordBits === 32 ? "direct" : "table";
  }
  const isInExecutable = !code.isPositionIndependent || Boolean(global.module.flag("PIE Level"));
  if (threadLocal === "localexec" || (isInExecutable && global.isDsoLocal)) return "localexec";
  return isInExecutable || threadLocal === "initialexec" ? "initialexec" : "dynamic";
}

/** The segment that the thread pointer is the base of. */
export function threadSegment(code: Code): number {
  return code.wordBits === 64 ? Segment.FS : Segment.GS;
}

/** The relocation for a local-exec symbol's distance from the thread pointer. */
export function threadOffsetRelocation(code: Code): number {
  return code.wordBits === 64 ? Relocation.TPOFF : Relocation.NTPOFF;
}

/** The address of the word `offset` bytes into the thread's control block. The first holds the thread pointer. */
export function threadWord(code: Code, offset: number): Address {
  const address = new Address(-1, offset);
  address.segment = threadSegment(code);
  return address;
}

function tableEntry(code: Code, symbol: Reference, relocation: number): Address {
  const entry = code.localAddress(symbol);
  entry.relocation = relocation;
  entry.isInvariant = true;
  return entry;
}

/** Where the global offset table holds the address of `symbol`. */
export function tableEntryOf(code: Code, symbol: Reference): Address {
  return tableEntry(code, symbol, code.wordBits === 64 ? Relocation.GOTPCREL : Relocation.GOT);
}

/** Loads the address of `symbol` from the global offset table. */
export function loadFromTable(code: Code, symbol: Reference): General {
  return code.op("mov", code.wordBits, tableEntryOf(code, symbol));
}

/** Computes the address of something in this program or library, plus an offset. */
export function loadLocalAddress(code: Code, symbol: Reference, offset = 0): General {
  // A kernel lies in the top 2 GB, where no address is a 32-bit number with zeros above it.
  if (code.isPositionIndependent || offset < 0 || codeModelOf(code.function.source.module) === "kernel")
    return code.op("lea", code.wordBits, code.localAddress(symbol).clone(offset));
  const address = code.widened(code.op("mov", 32, imm(offset)), code.wordBits);
  code.last.target = symbol;
  return address;
}

function loadFarAddress(code: Code, global: Global): General {
  const constant = code.localAddress(code.function.poolConstant(global, 8));
  constant.isInvariant = true;
  return code.op("mov", 64, constant);
}

/** Loads an initial-exec symbol's distance from the thread pointer. */
export function loadThreadOffset(code: Code, global: Global): General {
  const on32 = code.isPositionIndependent ? Relocation.GOTNTPOFF : Relocation.INDNTPOFF;
  const entry = tableEntry(code, global, code.wordBits === 64 ? Relocation.GOTTPOFF : on32);
  // Linkers rewrite this load, so it must stay a `mov` and not be folded into its user.
  entry.isInvariant = false;
  return code.op("mov", code.wordBits, entry);
}

function loadThreadLocalAddress(code: Code, global: Global, access: Access): General {
  const { wordBits } = code;
  if (access === "dynamic") {
    const result =
      wordBits === 64
        ? code.produce(THREAD_LOCAL_CALL_64, code.fresh(64))
        : code.produce(THREAD_LOCAL_CALL_32, code.fresh(32), [code.globalOffsetTable()]);
    code.last.target = global;
    code.last.clobbers = callClobbers(wordBits);
    return result;
  }
  const address = new Address(code.op("mov", wordBits, threadWord(code, 0)));
  if (access === "localexec") {
    address.symbol = global;
    address.relocation = threadOffsetRelocation(code);
  } else address.index = loadThreadOffset(code, global);
  return code.op("lea", wordBits, address);
}

/** How far from a symbol a 32-bit relocation on x86-64 is sure to reach. */
const NEAR_OFFSET = 1 << 24;

/** Whether `offset` can be part of a relocation. */
export function isNearOffset(code: Code, offset: number): boolean {
  return code.wordBits === 32 || Math.abs(offset) < NEAR_OFFSET;
}

function loadGlobal(code: Code, global: Global, offset: number): General {
  const access = accessOf(code, global);
  if (access === "direct" && isNearOffset(code, offset)) return loadLocalAddress(code, global, offset);
  const load =
    access === "direct"
      ? loadLocalAddress
      : access === "table"
        ? loadFromTable
        : access === "far"
          ? loadFarAddress
          : undefined;
  const base = load?.(code, global) ?? loadThreadLocalAddress(code, global, access);
  return offset === 0 ? base : code.op("lea", code.wordBits, new Address(base, offset));
}

/** Addresses that are wanted in a register. */
// biome-ignore format: a rule reads best on one line
export const SYMBOLS: Rules = { on: ["integer"], rules: {
  "global": rule("global", (code, { node }) => loadGlobal(code, node.global, node.immediate)),
  "library-function": rule("symbol",
    (code, { node }) =>
      (code.isPositionIndependent ? loadFromTable : loadLocalAddress)(code, code.externalSymbol(node.name))),
  "block-address": rule("blockaddress",
    (code, { node }) => loadLocalAddress(code, constants.blockAddress(node.targets[0]))),
} };
