// How code reaches a global: directly, through the global offset table, or in one of the thread-local models.
import { Address, type ExternalSymbol, type Reference, type Register } from "@ordo/codegen";
import { constants, type DagNode, type Global } from "@ordo/core";
import { callClobbers } from "../abi/conventions.ts";
import { THREAD_LOCAL_CALL_32, THREAD_LOCAL_CALL_64 } from "../machine/pseudos.ts";
import { Relocation, Segment } from "../machine/relocations.ts";
import type { Code } from "./code.ts";

const externalSymbols = new Map<string, ExternalSymbol>();

/** The one reference to a function of the run-time libraries, so that equal calls are seen to be equal. */
export function externalSymbol(name: string): ExternalSymbol {
  if (!externalSymbols.has(name)) externalSymbols.set(name, { kind: "external", name });
  return externalSymbols.get(name)!;
}

/** The ways to reach a global. The last three are thread-local. */
export type Access = "direct" | "table" | "localexec" | "initialexec" | "dynamic";

/** The cheapest way to reach `global` that holds wherever it turns out to be defined. */
export function accessOf(code: Code, global: Global): Access {
  const { threadLocal } = global;
  if (threadLocal === "none") {
    if (global.kind === "ifunc") return code.isPositionIndependent ? "table" : "direct";
    // A missing weak symbol is at address 0, which no offset from relocated code can reach.
    if (global.linkage === "extern_weak" && code.isPositionIndependent) return "table";
    return global.isDsoLocal || (!code.isPositionIndependent && code.wordBits === 32) ? "direct" : "table";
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
export function loadFromTable(code: Code, symbol: Reference, target = code.fresh(code.wordBits)): Register {
  return code.unary("mov", code.wordBits, tableEntryOf(code, symbol), target);
}

/** Computes the address of something in this program or library, plus an offset. */
export function loadLocalAddress(
  code: Code,
  symbol: Reference,
  offset = 0,
  target = code.fresh(code.wordBits),
): Register {
  if (code.isPositionIndependent || offset < 0) {
    const address = code.localAddress(symbol);
    address.displacement = offset;
    return code.unary("lea", code.wordBits, address, target);
  }
  code.emit("mov", "ri", 32, [target], null, offset).target = symbol;
  return target;
}

function loadThreadLocalAddress(code: Code, global: Global, access: Access, target: Register): void {
  const { wordBits } = code;
  if (access === "dynamic") {
    const call =
      wordBits === 64
        ? code.append(THREAD_LOCAL_CALL_64, [target])
        : code.append(THREAD_LOCAL_CALL_32, [target, code.globalOffsetTable()]);
    call.target = global;
    call.clobbers = callClobbers(wordBits);
    return;
  }
  const address = new Address(code.unary("mov", wordBits, threadWord(code, 0)));
  if (access === "localexec") {
    address.symbol = global;
    address.relocation = threadOffsetRelocation(code);
  } else {
    const on32 = code.isPositionIndependent ? Relocation.GOTNTPOFF : Relocation.INDNTPOFF;
    const entry = tableEntry(code, global, wordBits === 64 ? Relocation.GOTTPOFF : on32);
    // Linkers rewrite this load, so it must stay a `mov` and not be folded into its user.
    entry.isInvariant = false;
    address.index = code.unary("mov", wordBits, entry);
  }
  code.unary("lea", wordBits, address, target);
}

/** How far from a symbol a 32-bit relocation on x86-64 is sure to reach. */
const NEAR_OFFSET = 1 << 24;

/** Whether `offset` can be part of a relocation. */
export function isNearOffset(code: Code, offset: number): boolean {
  return code.wordBits === 32 || Math.abs(offset) < NEAR_OFFSET;
}

/** Selects `global`. */
export function selectGlobal(code: Code, node: DagNode): void {
  const { global, immediate: offset } = node;
  const access = accessOf(code, global);
  if (access === "direct" && isNearOffset(code, offset)) {
    loadLocalAddress(code, global, offset, code.define(node));
    return;
  }
  const base = offset === 0 ? code.define(node) : code.fresh(code.wordBits);
  if (access === "direct") loadLocalAddress(code, global, 0, base);
  else if (access === "table") loadFromTable(code, global, base);
  else loadThreadLocalAddress(code, global, access, base);
  if (offset !== 0) code.unary("lea", code.wordBits, new Address(base, offset), code.define(node));
}

/** Selects `symbol`, where it is not called directly. */
export function selectSymbol(code: Code, node: DagNode): void {
  const symbol = externalSymbol(node.name);
  if (code.isPositionIndependent) loadFromTable(code, symbol, code.define(node));
  else loadLocalAddress(code, symbol, 0, code.define(node));
}

/** Selects `blockaddress`. */
export function selectBlockAddress(code: Code, node: DagNode): void {
  loadLocalAddress(code, constants.blockAddress(node.targets[0]), 0, code.define(node));
}
