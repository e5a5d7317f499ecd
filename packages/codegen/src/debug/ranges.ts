// Says where each variable is, while the finished instructions are written. It keeps the bindings and the holdings
// of the latest instruction, and looks again only at the variables that a difference in either touches.

import type { ValuePlace, VariableRange } from "@ordo/assembler";
import { type Constant, type MetadataNode, stripConstantOffsets, type Type } from "@ordo/core";
import type { ModuleEmitter } from "../emit/module-emitter.ts";
import { isEmitted } from "../emit/sections.ts";
import { isRealigned } from "../frame/lay-out.ts";
import { LoopNest } from "../layout/loop-nest.ts";
import type { MachineBlock } from "../machine/block.ts";
import type { FrameObject } from "../machine/frame.ts";
import type { MachineFunction } from "../machine/function.ts";
import type { MachineInstruction } from "../machine/instruction.ts";
import { OpcodeTrait } from "../machine/opcode.ts";
import { FIRST_VIRTUAL, type Register } from "../machine/register.ts";
import { type Binding, type BindingTable, bindingOf, type Part } from "./bindings.ts";
import { type Cell, type HoldingTable, registerOf, sizeOf } from "./holdings.ts";
import { openingLocation } from "./statements.ts";
import type { InFrame, Origin, Variables } from "./variables.ts";

/** How often variables may be looked at again, for each instruction and beyond that. Then the rest are optimized out. */
const WORK_OF_INSTRUCTION = 64;
const WORK_OF_FUNCTION = 1 << 18;

/** Sets, by key. */
class Index<Key, Member> extends Map<Key, Set<Member>> {
  change(key: Key, member: Member, isIn: boolean): void {
    if (!isIn) this.get(key)?.delete(member);
    else if (!this.get(key)?.add(member)) this.set(key, new Set([member]));
  }
}

/** The ranges of one function's variables. */
export class VariableRanges {
  private readonly fn: MachineFunction;
  private readonly variables: Variables;
  private readonly emitter: ModuleEmitter;
  private readonly dwarfNumber: (register: Register) => number;
  /** By the index of a part. */
  private readonly ranges: VariableRange[][];
  private readonly open: ({ readonly binding: Binding; readonly key: string; readonly cells: Cell[] } | undefined)[] =
    [];
  private readonly cellsOf = new Index<Register, Cell>();
  private readonly partsIn = new Index<Register | FrameObject, Part>();
  private readonly stale = new Set<Part>();
  private bindings: BindingTable = undefined;
  private holdings: HoldingTable = undefined;
  private nextHoldings: HoldingTable = undefined;
  /** The objects that lag behind the source, each until the last of the stores that it waits for; and when each begins to. */
  private readonly lagging = new Index<FrameObject, MachineInstruction>();
  private readonly lateStores = new Index<MachineInstruction, MachineInstruction>();
  private previous: MachineInstruction | undefined = undefined;
  private work = WORK_OF_FUNCTION;

  constructor(fn: MachineFunction, emitter: ModuleEmitter, dwarfNumber: (register: Register) => number) {
    const variables = fn.variables!;
    this.fn = fn;
    this.variables = variables;
    this.emitter = emitter;
    this.dwarfNumber = dwarfNumber;
    this.ranges = variables.bindings.parts.map(({ fixed }) => {
      const places = fixed && this.placesOf(fixed, [], []);
      return places === undefined ? [] : [this.rangeOf(fixed!, places, 0)];
    });
    if (!variables.isFixed) variables.holdings.solve(new LoopNest(fn).blocks);
  }

  /** Is told of each block before anything of it is written. */
  enter(block: MachineBlock): void {
    if (this.variables.isFixed) return;
    // The padding before it may be run, after the instruction before that.
    if (block.alignment > 1 && this.work > 0) {
      this.hold(this.nextHoldings);
      this.updateStale();
    }
    this.nextHoldings = this.variables.holdings.atStart(block);
    this.findLateStores(block);
  }

  /** Is told of each instruction just before it is written, with the location that it counts as coming from. */
  step(instruction: MachineInstruction, location: MetadataNode | undefined): void {
    const { holdings, points, isFixed } = this.variables;
    if (isFixed) return;
    const during = holdings.during(instruction, this.nextHoldings);
    this.work += this.work > 0 ? WORK_OF_INSTRUCTION : 0;
    this.nextHoldings = holdings.after(instruction, during);
    this.bind(this.work > 0 ? points.get(location)?.bindings : undefined);
    if (this.work > 0) this.hold(during);
    if (this.previous?.address?.resolvedObject) this.lag(this.previous, false);
    const late = this.lateStores.get(instruction);
    if (late !== undefined) for (const store of late) this.lag(store, true);
    this.previous = instruction;
    this.updateStale();
  }

  private updateStale(): void {
    if (this.stale.size === 0) return;
    const { bindings } = this.variables;
    let label: number | undefined;
    const here = (): number => {
      label ??= this.emitter.output.markPlace();
      return label;
    };
    for (const part of this.stale) this.update(part, bindingOf(bindings.tables.get(this.bindings, part.index)), here);
    this.work -= this.stale.size;
    this.stale.clear();
  }

  /** Hands over the ranges. Those that are still open last to the end of the function. */
  finish(): void {
    const { variables } = this.emitter.output.function;
    for (const { variable, inlinedAt, fragment, index } of this.variables.bindings.parts)
      variables.push({ variable, inlinedAt, fragment, ranges: this.ranges[index] });
  }

  private bind(table: BindingTable): void {
    if (table === this.bindings) return;
    const { bindings, origins, holdings } = this.variables;
    const index = (part: Part, binding: Binding | undefined, isIn: boolean): void => {
      for (const origin of (binding && origins.get(binding.value)) ?? []) {
        if (typeof origin === "number") this.partsIn.change(holdings.originalOf(origin), part, isIn);
        else if (origin.kind === "frame") this.partsIn.change(origin.address.frameObject!, part, isIn);
      }
      if (binding?.otherwise !== undefined) index(part, binding.otherwise, isIn);
    };
    bindings.tables.compare(this.bindings, table, (key, old, entry) => {
      index(bindings.parts[key], bindingOf(old), false);
      index(bindings.parts[key], bindingOf(entry), true);
      this.stale.add(bindings.parts[key]);
    });
    this.bindings = table;
  }

  private hold(table: HoldingTable): void {
    if (table === this.holdings) return;
    this.variables.holdings.tables.compare(this.holdings, table, (cell, old, holding) => {
      this.work--;
      if (old !== undefined) this.cellsOf.change(registerOf(old), cell, false);
      if (holding !== undefined) this.cellsOf.change(registerOf(holding), cell, true);
      for (const each of [old, holding]) if (each !== undefined) this.touch(registerOf(each));
    });
    this.holdings = table;
  }

  private touch(home: Register | FrameObject): void {
    for (const part of this.partsIn.get(home) ?? []) this.stale.add(part);
  }

  /** A store is late from the first instruction that comes after it in the source, but is scheduled before it. */
  private findLateStores(block: MachineBlock): void {
    /** Each instruction that is further on in the source than all before it. */
    const leaders: [order: number, instruction: MachineInstruction][] = [];
    const opening = this.variables.points.get(openingLocation(block))?.order ?? -1;
    for (let at = block.first; at !== null; at = at.next) {
      const order = this.variables.points.get(at.location)?.order ?? -1;
      if (leaders.length === 0 || order > leaders.at(-1)![0]) leaders.push([Math.max(order, opening), at]);
      if (!at.has(OpcodeTrait.Stores) || !at.address?.resolvedObject?.alloca) continue;
      let [low, high] = [0, leaders.length];
      while (low < high) {
        const middle = (low + high) >> 1;
        if (leaders[middle][0] > order) high = middle;
        else low = middle + 1;
      }
      // One without a location stores an argument, which is due from the start.
      if (order < 0) this.lateStores.change(leaders[0][1], at, true);
      else if (low < leaders.length) this.lateStores.change(leaders[low][1], at, true);
    }
  }

  private lag(store: MachineInstruction, isLate: boolean): void {
    const object = store.address!.resolvedObject!;
    if (isLate || this.lagging.get(object)?.has(store)) this.touch(object);
    this.lagging.change(object, store, isLate);
  }

  private update(part: Part, binding: Binding | undefined, here: () => number): void {
    const open = this.open[part.index];
    const ranges = this.ranges[part.index];
    const cells: Cell[] = [];
    const places = binding && this.placesOf(binding, open?.cells ?? [], cells);
    if (places === undefined && binding?.otherwise !== undefined) {
      this.update(part, binding.otherwise, here);
      return;
    }
    const key = `${cells}`;
    if (places === undefined ? open === undefined : open?.binding === binding && open!.key === key) return;
    if (open !== undefined) ranges.at(-1)!.to = here();
    this.open[part.index] = places && { binding: binding!, key, cells };
    if (places !== undefined) ranges.push(this.rangeOf(binding!, places, here()));
  }

  private rangeOf({ value, operations, isAddress }: Binding, places: ValuePlace[], from: number): VariableRange {
    const bits = this.fn.source.module.dataLayout.bitsOf(value.type);
    return { from, to: undefined, places, bits, operations, isAddress };
  }

  /** Adds the cells that it chooses to `cells`, and prefers those that are in use. */
  private placesOf({ value }: Binding, inUse: readonly Cell[], cells: Cell[]): ValuePlace[] | undefined {
    const origins = value.isConstant() ? [value] : this.variables.origins.get(value);
    const size = origins && this.pieceSize(value.type, origins);
    const places = size ? origins.map((origin) => this.placeOf(origin, size, inUse, cells)) : [undefined];
    return places.every((place) => place !== undefined) ? places : undefined;
  }

  /** The bytes that matter in each register of a value, or 0 if they do not hold it as memory would. */
  private pieceSize(type: Type, origins: readonly Origin[]): number {
    if (type.kind !== "int" && type.kind !== "pointer" && type.kind !== "float" && type.kind !== "vector") return 0;
    const size = this.fn.source.module.dataLayout.storeSizeOf(type) / origins.length;
    if (type.kind === "int" && origins.length === 1) return size;
    const fills = (origin: Origin): boolean => typeof origin !== "number" || this.fn.sizeOf(origin) === size;
    const isScalar = type.kind === "pointer" || (type.kind === "float" && type.bits >= 32 && type.bits <= 64);
    return (isScalar && origins.length === 1) || origins.every(fills) ? size : 0;
  }

  private placeOf(origin: Origin, size: number, inUse: readonly Cell[], cells: Cell[]): ValuePlace | undefined {
    if (typeof origin !== "number") return origin.kind === "frame" ? this.inFrame(origin) : this.constant(origin);
    const { holdings, inFrame } = this.variables;
    const virtual = holdings.originalOf(origin);
    if (inFrame.has(virtual)) return this.inFrame(inFrame.get(virtual)!);
    const whole = [...(this.cellsOf.get(virtual) ?? [])].filter(
      (cell) => sizeOf(holdings.tables.get(this.holdings, cell)!) >= size,
    );
    const cell = whole.find((each) => inUse.includes(each)) ?? whole.at(-1);
    if (cell === undefined) return undefined;
    cells.push(cell);
    if (cell < FIRST_VIRTUAL) return { kind: "register", register: this.dwarfNumber(cell) };
    const frameObject = this.fn.frame.objects[cell - FIRST_VIRTUAL];
    return this.inFrame({ kind: "frame", address: { frameObject, displacement: 0 }, isLoaded: true });
  }

  private inFrame({ address, isLoaded }: InFrame): ValuePlace | undefined {
    const { frame } = this.fn;
    const object = address.frameObject!;
    const offset = object.offset + address.displacement;
    if (object.kind === "incoming") return { kind: "frame", offset, isLoaded };
    if (object.useCount === 0 || this.lagging.get(object)?.size) return undefined;
    if (!isRealigned(object, frame)) return { kind: "frame", offset: offset - frame.size, isLoaded };
    return { kind: "frame", realigned: { offset: -frame.size, align: frame.realignment }, offset, isLoaded };
  }

  private constant(constant: Constant): ValuePlace | undefined {
    if (constant.kind === "int") return { kind: "constant", value: constant.value };
    if (constant.kind === "float") return { kind: "constant", value: constant.bits };
    if (constant.kind === "null") return { kind: "constant", value: 0n };
    const { base, offset } = stripConstantOffsets(constant, this.fn.source.module.dataLayout);
    // Mentioning another module's symbol would make the linker look for it.
    if (!base.isGlobal() || !isEmitted(base) || base.threadLocal !== "none" || base.kind === "ifunc") return undefined;
    return { kind: "symbol", symbol: this.emitter.symbolOf(base), offset };
  }
}
