// Keeps large structs and arrays in memory, so that moving one is a `memcpy` and not a load and a store of each member.
//
// Each such value gets a place: memory that holds it for as long as it is used. A slot is written only where its value
// is defined, so a member, a `freeze` or a `select` can point into its operand's. Whatever needs the value itself, such
// as a call, loads it from there just before, and whatever else makes one stores it just after.
import {
  type Block,
  Builder,
  type Constant,
  constantParts,
  constants,
  type DataLayout,
  elementType,
  type Instruction,
  type IrFunction,
  isZero,
  type LoadInstruction,
  type PhiInstruction,
  reversePostorder,
  type Type,
  types,
  type Value,
} from "@ordo/core";
import { addPhi, removeUnreachableBlocks, splitEdge } from "@ordo/transform";

const MOST_MEMBERS_IN_REGISTERS = 32;

/** The scalars and vectors in a type, counted only until there are too many. */
function countMembers(type: Type, layout: DataLayout): number {
  if (type.kind !== "struct" && type.kind !== "array") return 1;
  if (layout.sizeOf(type) === 0) return 0;
  if (type.kind === "array") return type.length * countMembers(type.element, layout);
  let count = 0;
  for (let i = 0; i < type.fields.length && count <= MOST_MEMBERS_IN_REGISTERS; i++)
    count += countMembers(type.fields[i], layout);
  return count;
}

/** Whether values of the type are kept in memory. */
export function isLargeAggregate(type: Type, layout: DataLayout): boolean {
  return (type.kind === "struct" || type.kind === "array") && countMembers(type, layout) > MOST_MEMBERS_IN_REGISTERS;
}

/** Whether an access may become a copy of its bytes. */
export function isCopyable(access: Instruction): boolean {
  return (access.kind === "load" || access.kind === "store") && access.isSimple && access.pointer.type === types.ptr;
}

interface Place {
  readonly pointer: Value;
  readonly align: number;
  /** A slot may be changed or reused by its value's last user. The program's own memory may overlap any other. */
  owner: "value" | "several" | "program";
}

const isPlainData = (constant: Constant): boolean =>
  !constant.isGlobal() &&
  constant.kind !== "expression" &&
  constant.kind !== "blockaddress" &&
  constantParts(constant).every(isPlainData);

/** Whether every use of a load only reads from it, before anything can change the memory that it came from. */
function isReadAtOnce(load: LoadInstruction, layout: DataLayout): boolean {
  let uses = 0;
  for (let use = load.firstUse; use !== null; use = use.next) uses++;
  for (let at = load.next!; uses > 0; at = at.next!) {
    const reads = at.kind === "extractvalue" ? !isLargeAggregate(at.type, layout) : at.kind === "store";
    if ((reads || at.kind === "insertvalue") && at.operand(0) === load) uses--;
    if (uses > 0 && (at.mayWriteMemory || at.isTerminator() || isLargeAggregate(at.type, layout))) return false;
  }
  return true;
}

class Demotion {
  private readonly layout: DataLayout;
  private readonly places = new Map<Value, Place>();
  private readonly freeSlots = new Map<Type, Place[]>();
  private readonly pointerPhis = new Map<PhiInstruction, PhiInstruction>();
  /** The instructions that places stand for, to be erased once their users are rewritten. */
  private readonly replaced: Instruction[] = [];

  constructor(private readonly fn: IrFunction) {
    this.layout = fn.module.dataLayout;
  }

  run(): void {
    const { fn } = this;
    const blocks = fn.analysis(reversePostorder).map((block) => [block, [...block]] as const);
    for (const [block, instructions] of blocks) {
      this.copyPhis(block);
      for (const instruction of instructions) if (instruction.kind !== "phi") this.rewrite(instruction);
    }
    for (const [phi, pointers] of this.pointerPhis) {
      for (let i = 0; i < phi.operandCount; i++)
        pointers.addIncoming(this.placeOf(phi.operand(i)).pointer, phi.incomingBlocks[i]);
    }
    for (const instruction of this.replaced) instruction.replaceWith(constants.poison(instruction.type));
  }

  private isLarge({ type }: Value): boolean {
    return isLargeAggregate(type, this.layout);
  }

  /** Phis read their inputs all at once, and one may be another's input. So several are copied by way of spare slots. */
  private copyPhis(block: Block): void {
    const phis = [...block.phis].filter((phi) => this.isLarge(phi));
    if (phis.length === 0) return;
    const builder = new Builder(block.firstInsertionPoint);
    const sources = phis.map((phi): Place => {
      this.pointerPhis.set(phi, addPhi(block, types.ptr));
      const source: Place = { pointer: this.pointerPhis.get(phi)!, align: 1, owner: "several" };
      return phis.length === 1 ? source : this.copy(builder, this.newSlot(phi.type), source, phi.type);
    });
    phis.forEach((phi, i) => {
      this.define(phi, this.copy(builder, this.newSlot(phi.type), sources[i], phi.type));
    });
  }

  private rewrite(instruction: Instruction): void {
    const operands = instruction.operands.filter((operand) => this.isLarge(operand));
    if (operands.length === 0 && !this.isLarge(instruction)) return;
    const builder = new Builder(instruction);
    if (!this.rewriteOnPlaces(instruction, builder)) {
      // The result of a `musttail` call goes straight to its `ret`.
      if (instruction.kind === "ret" && operands[0].kind === "call" && operands[0].tail === "musttail") return;
      for (let i = 0; i < instruction.operandCount; i++) {
        const operand = instruction.operand(i);
        if (!this.isLarge(operand)) continue;
        const { pointer, align } = this.placeOf(operand);
        instruction.setOperand(i, builder.load(operand.type, pointer, { align }));
      }
    }
    for (const operand of new Set(operands)) this.release(operand, instruction.block);
    if (instruction.kind === "store" && isCopyable(instruction)) instruction.erase();
    else if (instruction.kind === "extractvalue" && !this.isLarge(instruction)) instruction.erase();
  }

  /** Returns whether the instruction has been rewritten, and has let go of its operands. */
  private rewriteOnPlaces(instruction: Instruction, builder: Builder): boolean {
    const { type } = instruction;
    switch (instruction.kind) {
      case "load": {
        if (!isCopyable(instruction)) return false;
        const source: Place = { pointer: instruction.pointer, align: instruction.align, owner: "program" };
        const isBorrowed = isReadAtOnce(instruction, this.layout);
        this.define(instruction, isBorrowed ? source : this.copy(builder, this.takeSlot(type), source, type));
        break;
      }
      case "store":
        if (!isCopyable(instruction)) return false;
        this.write(
          builder,
          { pointer: instruction.pointer, align: instruction.align, owner: "program" },
          instruction.value,
        );
        break;
      case "extractvalue": {
        const { aggregate, indices } = instruction;
        const whole = this.isLarge(instruction) ? this.share(aggregate) : this.placeOf(aggregate);
        const { pointer, align } = this.memberOf(builder, whole, aggregate.type, indices);
        if (this.isLarge(instruction)) this.define(instruction, { pointer, align, owner: "several" });
        else instruction.replaceAllUsesWith(builder.load(type, pointer, { align }));
        break;
      }
      case "insertvalue": {
        const { aggregate, element, indices } = instruction;
        const isLastUse = aggregate.isInstruction() && aggregate.hasOneUse && aggregate.block === instruction.block;
        const old = this.places.get(aggregate);
        const place = isLastUse && old?.owner === "value" ? old : this.takeSlot(type);
        if (place === old) this.places.delete(aggregate);
        else this.write(builder, place, aggregate);
        this.write(builder, this.memberOf(builder, place, type, indices), element);
        this.define(instruction, place);
        break;
      }
      case "freeze":
        this.define(instruction, this.share(instruction.operand(0)));
        break;
      case "select": {
        const [a, b] = [this.share(instruction.operand(1)), this.share(instruction.operand(2))];
        const pointer = builder.select(instruction.condition, a.pointer, b.pointer);
        this.define(instruction, { pointer, align: Math.min(a.align, b.align), owner: "several" });
        break;
      }
      default:
        return false;
    }
    instruction.operands.forEach((operand, i) => {
      if (this.isLarge(operand)) instruction.setOperand(i, constants.poison(operand.type));
    });
    return true;
  }

  private define(instruction: Instruction, place: Place): void {
    this.places.set(instruction, place);
    this.replaced.push(instruction);
  }

  private share(value: Value): Place {
    const place = this.placeOf(value);
    place.owner = "several";
    return place;
  }

  /** Frees the slot of a value whose last use is in the block that defines it. */
  private release(value: Value, block: Block): void {
    const place = this.places.get(value);
    if (place?.owner !== "value" || !value.isInstruction() || value.hasUses || value.block !== block) return;
    if (!this.freeSlots.has(value.type)) this.freeSlots.set(value.type, []);
    this.freeSlots.get(value.type)!.push(place);
  }

  /** A value that has no place yet is stored as soon as it exists. */
  private placeOf(value: Value): Place {
    let place = this.places.get(value);
    if (place !== undefined) return place;
    place = { ...this.newSlot(value.type), owner: "several" };
    const last = value.isInstruction() ? value : (place.pointer as Instruction);
    const builder = new Builder(last.kind === "invoke" ? last.successors[0].firstInsertionPoint : last.next!);
    if (value.isConstant()) this.writeConstant(builder, place, value);
    else builder.store(value, place.pointer, { align: place.align });
    this.places.set(value, place);
    return place;
  }

  private takeSlot(type: Type): Place {
    return this.freeSlots.get(type)?.pop() ?? this.newSlot(type);
  }

  private newSlot(type: Type): Place {
    const slot = new Builder(this.fn.entry.first!).alloca(type);
    return { pointer: slot, align: slot.align, owner: "value" };
  }

  private memberOf(builder: Builder, whole: Place, outer: Type, indices: readonly number[]): Place {
    let [type, offset] = [outer, 0];
    for (const index of indices) {
      const member = elementType(type, index)!;
      offset += type.kind === "struct" ? this.layout.fieldOffsets(type)[index] : index * this.layout.sizeOf(member);
      type = member;
    }
    const align = offset === 0 ? whole.align : Math.min(whole.align, (offset & -offset) >>> 0 || whole.align);
    return { pointer: builder.offset(whole.pointer, offset), align, owner: whole.owner };
  }

  private write(builder: Builder, target: Place, value: Value): void {
    if (!this.isLarge(value)) builder.store(value, target.pointer, { align: target.align });
    else if (value.isConstant()) this.writeConstant(builder, target, value);
    else this.copy(builder, target, this.placeOf(value), value.type);
  }

  private writeConstant(builder: Builder, target: Place, constant: Constant): void {
    const { type } = constant;
    if (constant.kind === "undef" || constant.kind === "poison") return;
    if (isZero(constant)) this.transfer(builder, "memset", target, constants.int(types.i8, 0), 1, type);
    else if (isPlainData(constant)) {
      const { module } = this.fn;
      const options = { linkage: "private", initializer: constant, isReadOnly: true } as const;
      const pointer = module.addVariable(module.uniqueName(`${this.fn.name}.constant`), type, options);
      this.copy(builder, target, { pointer, align: this.layout.alignOf(type), owner: "several" }, type);
    } else {
      constantParts(constant).forEach((part, index) => {
        this.write(builder, this.memberOf(builder, target, type, [index]), part);
      });
    }
  }

  private copy(builder: Builder, target: Place, source: Place, type: Type): Place {
    const mayOverlap = target.owner === "program" && source.owner === "program";
    this.transfer(builder, mayOverlap ? "memmove" : "memcpy", target, source.pointer, source.align, type);
    return target;
  }

  private transfer(
    builder: Builder,
    name: string,
    target: Place,
    source: Value,
    sourceAlign: number,
    type: Type,
  ): void {
    const length = constants.int(this.layout.indexType, this.layout.sizeOf(type));
    const overloads = name === "memset" ? [types.ptr, length.type] : [types.ptr, types.ptr, length.type];
    const call = builder.intrinsic(name, [target.pointer, source, length, constants.false], types.void, overloads);
    const aligned = (index: number, align: number): void => {
      call.attributes = call.attributes.withParameter(index, call.attributes.parameter(index).with("align", align));
    };
    aligned(0, target.align);
    if (name !== "memset") aligned(1, sourceAlign);
  }
}

/** Whether a function makes, reads, stores or returns a large aggregate. */
export function hasLargeAggregates(fn: IrFunction): boolean {
  const layout = fn.module.dataLayout;
  for (let block: Block | null = fn.entry; block !== null; block = block.next) {
    for (let at = block.first; at !== null; at = at.next) {
      const reads = at.kind === "store" || at.kind === "extractvalue" || (at.kind === "ret" && at.operandCount > 0);
      if (isLargeAggregate(reads ? at.operand(0).type : at.type, layout)) return true;
    }
  }
  return false;
}

/** Afterwards a large aggregate is only passed, returned, or accessed as volatile, each time next to a load or store. */
export function holdLargeAggregatesInMemory(fn: IrFunction): void {
  removeUnreachableBlocks(fn);
  for (const { terminator } of [...fn.blocks]) {
    if (terminator.kind === "invoke" && isLargeAggregate(terminator.type, fn.module.dataLayout))
      splitEdge(terminator.block, terminator.successors[0]);
  }
  new Demotion(fn).run();
}
