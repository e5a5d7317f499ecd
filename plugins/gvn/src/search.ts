// The search for what a load finds. It goes back to the nearest access that says what the place holds or may change it.
// On the way it splits: into the edges of a join, with the address translated through the phis, or into the arms of a
// select that chooses the address. At a copy it goes on with the source. The result is a small graph that says how to
// compute the contents; nothing is made here. A search that grows too long asks memory SSA, which skips ahead.
import {
  computesAddress,
  haveSameVariablePart,
  type LinearAddress,
  substituteInAddress,
  type Timing,
} from "@ordo/analysis";
import type { Block, Instruction, LoadInstruction, SelectInstruction, Value } from "@ordo/core";
import type { Congruence } from "./congruence.ts";
import { type Bytes, type Place, restrictsResult } from "./memory.ts";

/** Contents that depend on the edge by which a block was entered. A dead or repeated edge has no input. */
export interface Join {
  readonly kind: "join";
  readonly block: Block;
  readonly place: Place;
  readonly inputs: (Source | undefined)[];
  /** What every edge brings, if that is the same. */
  sole: Source | undefined;
  state: "open" | "found" | "failed";
}

/** An edge that lacks the contents, and gets a load: a new one, or one moved up from the other way out of its block. */
export interface Gap {
  readonly kind: "gap";
  readonly sibling: LoadInstruction | undefined;
}

/** How to compute what a load finds. */
export type Source =
  | Bytes
  | Join
  | Gap
  | { readonly kind: "select"; readonly select: SelectInstruction; readonly inputs: readonly Source[] };

/** Decides whether a load may be put on an edge into the first join above it. */
export type GapFiller = (load: LoadInstruction, from: Block, join: Block, isTranslated: boolean) => Gap | undefined;

/** How many instructions the search for one load may pass, and as how many a join counts. */
const MAX_STEPS = 1200;
const STEPS_PER_JOIN = 6;
/** Once so many searches of a function have run out, the rest turn to memory SSA sooner. */
const MAX_LONG_SEARCHES = 32;
const FEWER_STEPS = 100;
/** How many phis and selects deep an address that nothing has named is tried. */
const MAX_CHOICES = 2;
const MAX_EDGES = 100;

const isSamePlace = (a: Place, b: Place): boolean =>
  a.access === b.access && a.address.offset === b.address.offset && haveSameVariablePart(a.address, b.address);

/** The base of an address, or its index number `i - 1`. */
const partOf = ({ base, terms }: LinearAddress, i: number): Value => (i === 0 ? base : terms[i - 1].index);

/** The address at the end of a predecessor of `join`, unless it is computed after the join. */
function translate({ tree }: Congruence, address: LinearAddress, from: Block, join: Block): LinearAddress | undefined {
  let hasPhis = false;
  for (let i = 0; i <= address.terms.length; i++) {
    const part = partOf(address, i);
    if (!part.isInstruction() || !tree.dominates(join, part.block)) continue;
    if (part.kind !== "phi" || part.block !== join) return undefined;
    hasPhis = true;
  }
  return hasPhis ? onEdge(address, from, join) : address;
}

const onEdge = (address: LinearAddress, from: Block, join: Block): LinearAddress | undefined =>
  substituteInAddress(address, (part) => incoming(part, from, join), join.function.module.dataLayout);

/** What a value that is used in `join` is at the end of a predecessor, if it is a phi there. */
export const incoming = (value: Value, from: Block, join: Block): Value =>
  value.kind === "phi" && value.block === join ? value.incomingFor(from) : value;

function choose({ fn }: Congruence, address: LinearAddress, select: Value, arm: Value): LinearAddress | undefined {
  return substituteInAddress(address, (part) => (part === select ? arm : part), fn.module.dataLayout);
}

/** Whether a cycle either keeps an address or chooses another, as a search for a maximum does. No vectorizer takes that. */
export function isChosenInCycle(address: LinearAddress, head: Block): boolean {
  for (let i = 0; i <= address.terms.length; i++) {
    const part = partOf(address, i);
    if (part.kind !== "phi" || part.block !== head || part.operandCount !== 2) continue;
    if (part.operands.some((next) => next.kind === "select" && next.operands.includes(part))) return true;
  }
  return false;
}

function isKnown(congruence: Congruence, address: LinearAddress | undefined, depth: number): boolean {
  return address !== undefined && (congruence.memory.isNamed(address) || mayBeKnown(congruence, address, depth));
}

/** Whether an address that nothing has named may be known anyway, or was named before a phi or select chose it. */
export function mayBeKnown(congruence: Congruence, address: LinearAddress, depth = 0): boolean {
  // Real programs seldom read what they have not written, so a pipeline does not look for that.
  if (congruence.memory.mayBeInitial(address, !congruence.trustsInput)) return true;
  for (let i = 0; depth < MAX_CHOICES && i <= address.terms.length; i++) {
    const part = partOf(address, i);
    if (part.kind === "select" && isKnown(congruence, choose(congruence, address, part, part.ifTrue), depth + 1))
      return true;
    if (part.kind !== "phi" || part.operandCount > MAX_EDGES) continue;
    for (let edge = 0; edge < part.operandCount; edge++) {
      const from = part.incomingBlocks[edge];
      if (congruence.reachability.isBackEdge(from, part.block)) continue;
      if (isKnown(congruence, translate(congruence, address, from, part.block), depth + 1)) return true;
    }
  }
  return false;
}

function areSame(a: Source, b: Source): boolean {
  return (
    a === b ||
    (a.kind === "value" &&
      b.kind === "value" &&
      a.value === b.value &&
      a.offset === b.offset &&
      a.isLoaded === b.isLoaded)
  );
}

/** The source itself, unless it is a join whose edges all bring the same. */
export function resolve(source: Source): Source {
  let current = source;
  while (current.kind === "join" && current.sole !== undefined) current = current.sole;
  return current;
}

/** The search for one load. */
export class Search {
  /** Whether it came to a back edge, and whether some path brings a constant. */
  hasMetBackEdge = false;
  hasMetConstant = false;
  private readonly congruence: Congruence;
  private readonly load: LoadInstruction;
  private readonly filler: GapFiller | undefined;
  private readonly joins: Join[] = [];
  private readonly maxSteps: number;
  private steps = 0;
  /** A scope of `noalias` metadata is trusted only until the search passes a place where it may begin. */
  private timing: Timing = "same-iteration";

  constructor(congruence: Congruence, load: LoadInstruction, filler?: GapFiller) {
    this.congruence = congruence;
    this.load = load;
    this.filler = filler;
    this.maxSteps = congruence.longSearches < MAX_LONG_SEARCHES ? MAX_STEPS : FEWER_STEPS;
  }

  get isExhausted(): boolean {
    return this.steps > this.maxSteps;
  }

  run(): Source | undefined {
    const { load } = this;
    const { memory } = this.congruence;
    const place = memory.placeAt(memory.addressOf(load.pointer), load.type, load);
    const source = this.contentsAfter(load.previous, load.block, place, this.filler);
    if (source !== undefined || !this.isExhausted) return source;
    this.congruence.longSearches++;
    return memory.distantContents(place, load);
  }

  /** The contents of a place after `last`, or with `null` at the start of the block. */
  private contentsAfter(last: Instruction | null, block: Block, place: Place, filler?: GapFiller): Source | undefined {
    const { address } = place;
    let source = this.congruence.memory.initialContents(place) ?? this.scan(last, block, place, filler);
    for (let i = 0; source === undefined && i <= address.terms.length; i++) {
      const part = partOf(address, i);
      if (part.kind === "select" && !this.isExhausted) source = this.contentsOfArms(last, block, place, part);
    }
    return source;
  }

  private contentsOfArms(
    last: Instruction | null,
    block: Block,
    place: Place,
    select: SelectInstruction,
  ): Source | undefined {
    const arm = (value: Value): Source | undefined =>
      this.contentsAtAddress(last, block, place, choose(this.congruence, place.address, select, value));
    const ifTrue = arm(select.ifTrue);
    const ifFalse = ifTrue && arm(select.ifFalse);
    return ifFalse && { kind: "select", select, inputs: [ifTrue, ifFalse] };
  }

  private contentsAtAddress(
    last: Instruction | null,
    block: Block,
    place: Place,
    address: LinearAddress | undefined,
  ): Source | undefined {
    this.steps += address === place.address ? 0 : STEPS_PER_JOIN;
    if (address === undefined) return undefined;
    const moved = address === place.address ? place : this.congruence.memory.placeAt(address, place.type, place.access);
    return this.contentsAfter(last, block, moved);
  }

  private scan(
    last: Instruction | null,
    start: Block,
    place: Place,
    filler: GapFiller | undefined,
  ): Source | undefined {
    const { memory, parked, leaders } = this.congruence;
    const { base } = place.address;
    for (let block = start, at = last; ; block = block.predecessors[0], at = block.last) {
      for (; at !== null && at.kind !== "phi"; at = at.previous) {
        if (++this.steps > this.maxSteps) return undefined;
        if (at.isPure || at.kind === "br" || at.kind === "condbr") continue;
        if (at === base) return memory.freshContents(place);
        if (at.kind === "load" && at.isSimple) {
          const loaded = memory.loadedContents(place, at);
          // What has replaced a load keeps its promises, and is out of reach here.
          if (loaded !== undefined && !(parked.has(at) && (!leaders.has(at) || restrictsResult(at)))) return loaded;
        } else if ((at.kind === "store" || at.mayWriteMemory) && this.mayWrite(at, place))
          return this.writtenContents(at, place);
      }
      this.timing = "any-scopes";
      if (block.predecessors.length > 1) return this.contentsOfEdges(place, block, filler);
      if (block.predecessors.length === 0 || computesAddress(block, place.address)) return undefined;
    }
  }

  private mayWrite(writer: Instruction, place: Place): boolean {
    const intrinsic = writer.kind === "call" ? writer.intrinsic : "";
    if (intrinsic === "experimental.noalias.scope.decl") this.timing = "any-scopes";
    else if (
      intrinsic === "lifetime.start" &&
      (place.pointer === writer.operand(0) || place.pointer.kind === "phi" || place.pointer.kind === "select")
    )
      return this.congruence.memory.mayWrite(writer, place, this.timing);
    // Any value will do for memory whose life has ended or just begun.
    else if (intrinsic !== "assume" && intrinsic !== "lifetime.start" && intrinsic !== "lifetime.end")
      return this.congruence.memory.mayWrite(writer, place, this.timing);
    return false;
  }

  private writtenContents(writer: Instruction, place: Place): Source | undefined {
    const { memory } = this.congruence;
    if (writer.kind === "call" && writer.intrinsic === "lifetime.start")
      return place.pointer === writer.operand(0) ? memory.freshContents(place) : undefined;
    const written = memory.writtenContents(place, writer);
    this.hasMetConstant ||= written?.value.kind === "int";
    const source = written ? undefined : memory.copiedAddress(place, writer);
    if (source === undefined) return written;
    this.steps += STEPS_PER_JOIN;
    return this.contentsAfter(writer.previous, writer.block, memory.placeAt(source, place.type, undefined));
  }

  private contentsOfEdges(place: Place, block: Block, filler: GapFiller | undefined): Source | undefined {
    const { joins } = this;
    for (let i = joins.length - 1; i >= 0; i--) {
      const known = joins[i];
      if (known.block !== block) continue;
      if (isSamePlace(known.place, place)) return known.state === "failed" ? undefined : resolve(known);
      // An address that moves on with each trip round a cycle would be followed for ever.
      if (known.state === "open") return undefined;
    }
    this.steps += STEPS_PER_JOIN;
    if (block.predecessors.length > MAX_EDGES) return undefined;
    const join: Join = { kind: "join", block, place, inputs: [], sole: undefined, state: "open" };
    const index = joins.push(join) - 1;
    if (this.followEdges(join, filler)) {
      join.state = "found";
      return resolve(join);
    }
    // The later ones may rest on this one.
    for (let i = index; i < joins.length; i++) joins[i].state = "failed";
    return undefined;
  }

  /** Finds the input of each live edge. At most one gets a new load, so that no path grows longer. */
  private followEdges(join: Join, filler: GapFiller | undefined): boolean {
    const { block, place, inputs } = join;
    const { reachability } = this.congruence;
    const { predecessors } = block;
    // The way into a cycle is the shorter search, and comes first.
    const isReversed = reachability.isBackEdge(predecessors[0], block);
    let newLoads = 0;
    let first: Source | undefined;
    let isSole = true;
    for (let i = 0; i < predecessors.length; i++) {
      const edge = isReversed ? predecessors.length - 1 - i : i;
      const from = predecessors[edge];
      if (predecessors.indexOf(from) < edge) continue;
      if (!reachability.isLive(from, block)) {
        isSole = false;
        continue;
      }
      this.hasMetBackEdge ||= reachability.isBackEdge(from, block);
      const address = translate(this.congruence, place.address, from, block);
      const input =
        address &&
        (this.contentsAtAddress(from.last, from, place, address) ??
          filler?.(this.load, from, block, address !== place.address));
      if (input === undefined || (input.kind === "gap" && input.sibling === undefined && ++newLoads > 1)) return false;
      inputs[edge] = input;
      if (input === join) continue;
      if (input.kind !== "gap") first ??= input;
      isSole &&= first !== undefined && areSame(first, input);
    }
    if (isSole) join.sole = first;
    return first !== undefined;
  }
}
