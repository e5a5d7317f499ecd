// Values that a region computes, and that are the same whenever it does: the size or the data pointer of a matrix in a
// struct, say, which earlier passes could not load before the nest. Such a value is a load from an invariant address,
// an operation on invariant values, or a phi of equal ones. Equal values share a leader, which stands for them all.
//
// That the region leaves the loaded memory alone, and that the load is safe before it, is only supposed here. The
// run-time checks make it so.
import { aliases, type Expression, isSafeToSpeculate, locationOf, type ScalarEvolution } from "@ordo/analysis";
import type { Block, Instruction, LoadInstruction, PhiInstruction, StoreInstruction, Value } from "@ordo/core";
import type { Region } from "./region.ts";
import { isComputation } from "./shape.ts";

const MAX_DEPTH = 24;
const MAX_PHIS = 24;
/** How far before the region a load is looked for that has read the memory as the region finds it. */
const MAX_LOOK_BACK = 64;

/** Metadata can make one load poison where another of the same memory is not. */
const mayBePoisoned = (load: LoadInstruction): boolean =>
  load.getMetadata("noundef") === undefined && ["range", "nonnull", "align"].some((name) => load.getMetadata(name));

/** The instructions just before a region that no write follows, in order. */
function lastInstructions(entry: Block): Instruction[] {
  const found: Instruction[] = [];
  let instruction: Instruction | undefined = entry.terminator;
  while (instruction !== undefined && !instruction.mayWriteMemory && found.length < MAX_LOOK_BACK) {
    found.push(instruction);
    instruction = instruction.previous ?? instruction.block.singlePredecessor?.terminator;
  }
  return found.reverse();
}

/** The invariant values of one region. */
export class Invariants {
  readonly evolution: ScalarEvolution;
  /** For each leader that is a load, the region's loads of that memory, in order. */
  readonly loads = new Map<LoadInstruction, LoadInstruction[]>();
  /** The leaders within the region that are computed before the new loops. */
  readonly required = new Set<Instruction>();
  private readonly region: Region;
  private readonly stores: StoreInstruction[] = [];
  private readonly leaders = new Map<Value, Value | undefined>();
  private readonly byOutline = new Map<string, Instruction[]>();
  private depth = 0;

  constructor(evolution: ScalarEvolution, region: Region) {
    this.evolution = evolution;
    this.region = region;
    const loads: LoadInstruction[] = [];
    for (const block of region.blocks) {
      for (let each = block.first; each !== null; each = each.next) {
        if (each.kind === "store") this.stores.push(each);
        else if (each.kind === "load") loads.push(each);
      }
    }
    for (const each of lastInstructions(region.entry)) {
      if (each.kind === "load" ? each.isSimple && !mayBePoisoned(each) : each.isPure && each.kind !== "phi")
        this.leaders.set(each, this.firstEqualTo(each));
    }
    for (const load of loads) {
      const leader = this.leaderOf(load);
      if (leader?.kind === "load") this.loads.set(leader, [...(this.loads.get(leader) ?? []), load]);
    }
  }

  /** The value that stands for an invariant one; `undefined` if the value varies. */
  leaderOf(value: Value): Value | undefined {
    if (this.leaders.has(value)) return this.leaders.get(value);
    if (!this.region.defines(value)) return value;
    // A cycle through anything but phis varies.
    this.leaders.set(value, undefined);
    if (++this.depth <= MAX_DEPTH) this.leaders.set(value, this.findLeader(value));
    this.depth--;
    return this.leaders.get(value);
  }

  /** The leader of a value, if the new loops have it without computing it. */
  availableFor(value: Value): Value | undefined {
    if (!this.region.defines(value)) return value;
    const leader = this.leaderOf(value);
    return leader !== undefined && (!this.region.defines(leader) || this.required.has(leader)) ? leader : undefined;
  }

  /** The expression of a value, in terms of leaders. A phi that merges equal expressions is looked through. */
  expressionOf(value: Value): Expression {
    const isReplaced = (part: Expression): boolean =>
      part.value !== undefined && this.replacementOf(part.value) !== undefined;
    return this.evolution.substitute(this.evolution.of(value), (part) => {
      if (!part.some(isReplaced)) return part;
      return part.value && this.replacementOf(part.value);
    });
  }

  private replacementOf(value: Value): Expression | undefined {
    const leader = this.leaderOf(value);
    if (leader !== undefined) return leader === value ? undefined : this.expressionOf(leader);
    if (value.kind !== "phi" || this.region.links.has(value.block)) return undefined;
    const { evolution } = this;
    const inputs = new Set(value.operands.map((input) => evolution.of(input)));
    const isHeader = evolution.forest.loopOf(value.block)!.header === value.block;
    const [only] = inputs;
    return inputs.size === 1 && !isHeader && only.hasRecurrence ? only : undefined;
  }

  holds(expression: Expression): boolean {
    if (this.evolution.isInvariant(expression, this.region.roots[0])) return true;
    return !expression.some(({ loop, value }) =>
      loop !== undefined
        ? this.region.contains(loop.header)
        : value !== undefined && this.leaderOf(value) === undefined,
    );
  }

  /** The leaders within the region that an invariant expression is computed from. */
  sourcesOf(expression: Expression): Set<Instruction> {
    const sources = new Set<Instruction>();
    const add = (value: Value | undefined): boolean => {
      const leader = value && this.leaderOf(value);
      if (leader !== undefined && this.region.defines(leader)) sources.add(leader);
      return false;
    };
    expression.some(({ value }) => add(value));
    for (const { operands } of sources) operands.forEach(add);
    return sources;
  }

  require(expression: Expression): void {
    for (const source of this.sourcesOf(expression)) this.required.add(source);
  }

  /** The stores of the region that alias analysis cannot tell apart from a load. */
  threatsTo(load: LoadInstruction): StoreInstruction[] {
    const aliasing = load.function.analysis(aliases);
    const location = locationOf(load);
    return this.stores.filter((store) => aliasing.alias(location, locationOf(store), "any-iterations") !== "no");
  }

  private findLeader(instruction: Instruction): Value | undefined {
    if (instruction.kind === "phi") return this.commonInput(instruction);
    if (!instruction.operands.every((operand) => this.leaderOf(operand) !== undefined)) return undefined;
    const isInvariant =
      instruction.kind === "load"
        ? !this.isOfWrittenArray(instruction)
        : isComputation(instruction) && isSafeToSpeculate(instruction);
    return isInvariant ? this.firstEqualTo(instruction) : undefined;
  }

  private isOfWrittenArray(load: LoadInstruction): boolean {
    const baseOf = ({ pointer }: LoadInstruction | StoreInstruction): Expression =>
      this.evolution.baseOf(this.evolution.of(pointer));
    return this.threatsTo(load).some((store) => baseOf(store) === baseOf(load));
  }

  private commonInput(start: PhiInstruction): Value | undefined {
    const phis = new Set([start]);
    const inputs = new Set<Value | undefined>();
    for (const phi of phis) {
      const before = this.region.links.get(phi.block);
      for (const input of before === undefined ? phi.operands : [phi.incomingFor(before)]) {
        if (input.kind === "phi" && this.region.contains(input.block)) phis.add(input);
        else inputs.add(this.leaderOf(input));
        if (inputs.size > 1 || phis.size > MAX_PHIS) return undefined;
      }
    }
    return [...inputs][0];
  }

  private firstEqualTo(instruction: Instruction): Instruction {
    const { kind, type, flags } = instruction;
    const outline =
      kind === "load"
        ? `load ${type.id} ${this.expressionOf(instruction.pointer).id}`
        : `${kind} ${flags} ${instruction.operands.map((operand) => this.leaderOf(operand)!.id)}`;
    const alike = this.byOutline.get(outline) ?? [];
    this.byOutline.set(outline, alike);
    const leader = alike.find(
      (other) => kind === "load" || (kind !== "freeze" && other.isSameOperationAs(instruction)),
    );
    if (leader === undefined) alike.push(instruction);
    return leader ?? instruction;
  }
}
