// A function's exception table, in the format that the C, C++ and Rust personality routines share:
//
//   header, call sites (range, landing pad, first action), actions (type number, next action), types, filters
//
// Types are numbered from 1 backwards from the end of their table, and a filter by its negated offset after that end.
// The routine terminates the program for a call that is in no range, so the gaps between invokes are listed too.

import { type AssemblySymbol, ByteWriter, distance, PointerEncoding } from "@ordo/assembler";
import { type Constant, constantElement, isZero, type LandingPadInstruction } from "@ordo/core";
import type { ModuleEmitter } from "./module-emitter.ts";

/** The code of an `invoke`, and where it goes when the callee throws. */
export interface CallSite {
  readonly begin: AssemblySymbol;
  readonly end: AssemblySymbol;
  readonly pad: AssemblySymbol;
  readonly landingPad: LandingPadInstruction;
}

/** What an exception table describes. */
export interface ExceptionRegions {
  readonly start: AssemblySymbol;
  readonly end: AssemblySymbol;
  /** In address order. */
  readonly callSites: readonly CallSite[];
  /** The type infos that the code already knows by number, from 1. */
  readonly typeInfos: readonly Constant[];
}

class ActionTable {
  readonly actions = new ByteWriter();
  readonly filters = new ByteWriter();
  readonly types: Map<Constant, number>;
  private readonly chains = new Map<string, number>();

  constructor(typeInfos: readonly Constant[]) {
    this.types = new Map(typeInfos.map((typeInfo, index) => [typeInfo, index + 1]));
  }

  /** One more than the offset of the pad's first action, or 0 if it only cleans up. */
  firstAction(pad: LandingPadInstruction): number {
    if (pad.operandCount === 0) return 0;
    const clauses = Array.from({ length: pad.operandCount }, (_, index) => pad.operand(index) as Constant);
    const key = `${pad.isCleanup} ${clauses.map((clause) => clause.id)}`;
    if (!this.chains.has(key)) {
      this.chains.set(key, this.actions.length + 1);
      const numbers = clauses.map((clause) =>
        clause.type.kind === "array" ? this.addFilter(clause, clause.type.length) : this.typeNumber(clause),
      );
      if (pad.isCleanup) numbers.push(0);
      numbers.forEach((number, index) => {
        this.actions.sleb(number);
        this.actions.sleb(index + 1 < numbers.length ? 1 : 0);
      });
    }
    return this.chains.get(key)!;
  }

  private typeNumber(typeInfo: Constant): number {
    if (!this.types.has(typeInfo)) this.types.set(typeInfo, this.types.size + 1);
    return this.types.get(typeInfo)!;
  }

  private addFilter(filter: Constant, length: number): number {
    const number = -1 - this.filters.length;
    for (let i = 0; i < length; i++) this.filters.uleb(this.typeNumber(constantElement(filter, i)!));
    this.filters.byte(0);
    return number;
  }
}

/** Writes the table to the current section. */
export function writeExceptionTable(emitter: ModuleEmitter, regions: ExceptionRegions): void {
  const { output } = emitter;
  const table = new ActionTable(regions.typeInfos);
  const firstActions = regions.callSites.map((site) => table.firstAction(site.landingPad));
  const hasTypes = table.actions.length > 0;
  const lengthUpTo = (end: AssemblySymbol): AssemblySymbol => {
    const start = output.newLabel();
    output.ulebDistance(start, end);
    output.label(start);
    return end;
  };

  output.bytes(
    Uint8Array.of(PointerEncoding.Omitted, hasTypes ? PointerEncoding.IndirectRelative : PointerEncoding.Omitted),
  );
  const typesEnd = hasTypes ? lengthUpTo(output.newLabel()) : undefined;
  output.integer(PointerEncoding.Uleb, 1);
  const sitesEnd = lengthUpTo(output.newLabel());
  writeCallSites(emitter, regions, firstActions);
  output.label(sitesEnd);
  if (typesEnd === undefined) return;
  output.bytes(table.actions.bytes);
  for (const typeInfo of [...table.types.keys()].reverse()) {
    const field = output.newLabel();
    output.label(field);
    if (isZero(typeInfo)) output.zeros(4);
    else output.value(distance(field, emitter.constant(typeInfo, output.machine.wordSize)), 4);
  }
  output.label(typesEnd);
  output.bytes(table.filters.bytes);
}

function writeCallSites({ output }: ModuleEmitter, regions: ExceptionRegions, firstActions: readonly number[]): void {
  const { start } = regions;
  const writeRange = (
    begin: AssemblySymbol,
    end: AssemblySymbol,
    pad: AssemblySymbol | null,
    firstAction: number,
  ): void => {
    output.ulebDistance(start, begin);
    output.ulebDistance(begin, end);
    // A landing pad at distance zero means that there is none.
    if (pad === null) output.integer(0, 1);
    else output.ulebDistance(start, pad);
    let rest = firstAction;
    for (; rest >= 128; rest >>= 7) output.integer((rest & 127) | 128, 1);
    output.integer(rest, 1);
  };
  let covered = start;
  regions.callSites.forEach(({ begin, end, pad }, index) => {
    writeRange(covered, begin, null, 0);
    writeRange(begin, end, pad, firstActions[index]);
    covered = end;
  });
  writeRange(covered, regions.end, null, 0);
}
