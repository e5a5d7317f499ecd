// The lists of address ranges: those of a scope, in `.debug_rnglists`, and of a variable, in `.debug_loclists`.
import {
  type AssemblySymbol,
  addressOf,
  type CompiledFunction,
  type CompiledModule,
  distance,
  Table,
  type VariableLocation,
} from "@ordo/assembler";
import { debugSizeOf } from "@ordo/core";
import { Attribute, Op } from "./constants.ts";
import { type AttributeValue, type Entry, endOf, lengthOf, type Program, VERSION } from "./entries.ts";
import { type Description, piecesOf, step } from "./programs.ts";

/** The code from one label to another. */
export type Stretch = readonly [start: AssemblySymbol, end: AssemblySymbol];

/** The kinds of entry, which the two tables number differently. */
const RANGE_KINDS = { offsets: 4, base: 5, ends: 6 };
const LOCATION_KINDS = { offsets: 4, base: 6, ends: 7 };

/** Writes the lists of one module. */
export class Lists {
  private readonly ranges = new Table(".debug_rnglists");
  private readonly locations = new Table(".debug_loclists");
  private readonly wordSize: number;
  private readonly hasOffsets: boolean;

  constructor({ machine, text }: CompiledModule) {
    this.wordSize = machine.wordSize;
    this.hasOffsets = text === undefined;
    for (const table of [this.ranges, this.locations])
      table.append([0, 0, 0, 0, VERSION, 0, this.wordSize, 0, 0, 0, 0, 0]);
  }

  finish(): Table[] {
    const HEADER_SIZE = 12;
    const used = [this.ranges, this.locations].filter(({ length }) => length > HEADER_SIZE);
    for (const table of used) table.patch(0, 4, table.length - 4);
    return used;
  }

  /** Says which code an entry covers. */
  cover(entry: Entry, stretches: readonly Stretch[]): void {
    const [[start, end]] = stretches;
    if (stretches.length > 1) {
      const list = stretches.map((each) => [each] as const);
      entry.set(Attribute.ranges, this.write(this.ranges, RANGE_KINDS, list));
    } else {
      entry.set(Attribute.low_pc, { form: "addr", value: addressOf(start) });
      const isKnown = this.hasOffsets && start.section === end.section;
      entry.set(Attribute.high_pc, {
        form: "data4",
        value: isKnown ? end.offset - start.offset : distance(start, end),
      });
    }
  }

  /** The location of a variable, from those of its parts. The parts that hold at one place do not overlap. */
  locate(parts: readonly VariableLocation[], { places, end }: CompiledFunction): AttributeValue | undefined {
    const first = parts[0].ranges[0];
    if (parts.length === 1 && first?.from === 0 && (first.to ?? places.length) === places.length && places.length > 0)
      return this.compose(parts, [first]);
    const sorted = parts.toSorted((a, b) => (a.fragment?.offset ?? 0) - (b.fragment?.offset ?? 0));
    const bounds = sorted.flatMap(({ ranges }) => ranges.flatMap(({ from, to = places.length }) => [from, to]));
    const cuts = [...new Set(bounds)].sort((a, b) => a - b);
    const next = sorted.map(() => 0);
    const list: [Stretch, Program][] = [];
    for (let i = 0; i + 1 < cuts.length; i++) {
      const current = sorted.map(({ ranges }, part) => {
        while ((ranges[next[part]]?.to ?? places.length) <= cuts[i]) next[part]++;
        return ranges[next[part]]?.from <= cuts[i] ? ranges[next[part]] : undefined;
      });
      const program = this.compose(sorted, current);
      if (program !== undefined && cuts[i] === 0 && cuts[i + 1] === places.length) return program;
      if (program !== undefined) list.push([[places[cuts[i]], places[cuts[i + 1]] ?? end], program]);
    }
    return list.length > 0 ? this.write(this.locations, LOCATION_KINDS, list) : undefined;
  }

  private compose(
    parts: readonly VariableLocation[],
    current: readonly (Description | undefined)[],
  ): Program | undefined {
    const all = current.map((description) => description && piecesOf(description, this.wordSize));
    // Most variables are in memory, whatever their size.
    if (parts[0].fragment === undefined && all[0]?.[0]?.[1] === Number.POSITIVE_INFINITY) return all[0][0][0];
    const whole = Math.ceil(debugSizeOf(parts[0].variable) / 8);
    const program: Program[number][] = [];
    let done = 0;
    for (const [index, { fragment }] of parts.entries()) {
      const pieces = all[index];
      if (fragment === undefined && pieces?.length === 1 && pieces[0][1] >= whole) return pieces[0][0];
      let at = (fragment?.offset ?? 0) / 8;
      const end = fragment === undefined ? whole : at + fragment.size / 8;
      if (pieces === undefined || at < done || !Number.isInteger(at) || !Number.isInteger(end)) continue;
      for (const [piece, bytes] of pieces) {
        if (at === end) break;
        if (at > done) program.push(...step(Op.piece, at - done));
        done = Math.min(at + bytes, end);
        program.push(...piece, ...step(Op.piece, done - at));
        at = done;
      }
    }
    // A debugger may take the bytes after the last piece for zeros.
    return done === 0 ? undefined : [...program, ...(done < whole ? step(Op.piece, whole - done) : [])];
  }

  /** Where offsets are known, ranges count from a base in their section, which spares two relocations each. */
  private write(
    table: Table,
    kinds: typeof RANGE_KINDS,
    list: readonly (readonly [Stretch, Program?])[],
  ): AttributeValue {
    const place = endOf(table);
    let base: AssemblySymbol | undefined;
    for (const [[start, end], program] of list) {
      if (!this.hasOffsets) {
        table.byte(kinds.ends);
        for (const label of [start, end]) table.reference(label, this.wordSize);
      } else if (start.offset === end.offset) continue;
      else {
        if (base === undefined || base.section !== start.section) {
          base = start;
          table.byte(kinds.base);
          table.reference(base, this.wordSize);
        }
        table.byte(kinds.offsets);
        for (const label of [start, end]) table.uleb(label.offset - base.offset);
      }
      if (program === undefined) continue;
      table.uleb(lengthOf(program, this.wordSize));
      for (const item of program) {
        if (typeof item === "number") table.byte(item);
        else table.value(item, this.wordSize);
      }
    }
    table.byte(0);
    return place;
  }
}
