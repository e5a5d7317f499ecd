// Atomic operations that the machine lacks. An update becomes a loop around `cmpxchg`, and an access that is too wide
// calls libatomic.
import {
  type AtomicOperation,
  type AtomicOrdering,
  type AtomicUpdateInstruction,
  type BinaryOpcode,
  Builder,
  type CompareExchangeInstruction,
  constants,
  type LoadInstruction,
  type StoreInstruction,
  type Type,
  types,
  unsupported,
  type Value,
} from "@ordo/core";
import { splitBlock } from "@ordo/transform";
import type { Legality } from "../description/legality.ts";

type Atomic = LoadInstruction | StoreInstruction | AtomicUpdateInstruction | CompareExchangeInstruction;
type Update = (builder: Builder, old: Value, value: Value) => Value;

const binary =
  (kind: BinaryOpcode): Update =>
  (b, old, value) =>
    b.binary(kind, old, value);
const intrinsic =
  (name: string): Update =>
  (b, old, value) =>
    b.intrinsic(name, [old, value]);

const UPDATES: Readonly<Record<AtomicOperation, Update>> = {
  xchg: (_builder, _old, value) => value,
  add: binary("add"),
  sub: binary("sub"),
  and: binary("and"),
  nand: (b, old, value) => b.not(b.binary("and", old, value)),
  or: binary("or"),
  xor: binary("xor"),
  max: intrinsic("smax"),
  min: intrinsic("smin"),
  umax: intrinsic("umax"),
  umin: intrinsic("umin"),
  fadd: binary("fadd"),
  fsub: binary("fsub"),
  fmax: intrinsic("maxnum"),
  fmin: intrinsic("minnum"),
  fmaximum: intrinsic("maximum"),
  fminimum: intrinsic("minimum"),
  uinc_wrap: (b, old, value) => b.select(b.icmp("uge", old, value), 0, b.add(old, 1)),
  udec_wrap: (b, old, value) =>
    b.select(b.binary("or", b.icmp("eq", old, 0), b.icmp("ugt", old, value)), value, b.sub(old, 1)),
  usub_cond: (b, old, value) => b.select(b.icmp("uge", old, value), b.sub(old, value), old),
  usub_sat: intrinsic("usub.sat"),
};

/** C's `memory_order`. */
const ORDERS: Readonly<Record<AtomicOrdering, number>> = {
  none: 0,
  unordered: 0,
  monotonic: 0,
  acquire: 2,
  release: 3,
  acq_rel: 4,
  seq_cst: 5,
};

/** Expands the instruction if the machine cannot do it as it is. */
export function expandAtomic(instruction: Atomic, legality: Legality): void {
  const size = instruction.function.module.dataLayout.storeSizeOf(instruction.accessType);
  const isNative = size * 8 <= legality.widestAtomic && instruction.align >= size;
  if (instruction.kind !== "atomicrmw") {
    if (isNative) return;
    if (size * 8 > (legality.widestExchange ?? 0) || instruction.align < size) callLibrary(instruction, size);
    else if (instruction.kind !== "cmpxchg") accessByExchange(instruction, types.int(size * 8));
    return;
  }
  const { operation } = instruction;
  const type = operation.startsWith("f") ? instruction.type : types.int(size * 8);
  if (isNative && legality.hasAtomicUpdate(operation, type, instruction.hasUses)) return;
  expandAtomic(loopAroundExchange(instruction, types.int(size * 8)), legality);
}

function reinterpret(builder: Builder, value: Value, type: Type): Value {
  if (value.type === type) return value;
  return builder.cast(
    value.type.kind === "pointer" ? "ptrtoint" : type.kind === "pointer" ? "inttoptr" : "bitcast",
    value,
    type,
  );
}

/** A load replaces zero with zero, and so changes nothing. A store is an exchange whose result is dropped. */
function accessByExchange(access: LoadInstruction | StoreInstruction, integer: Type): void {
  const { pointer, align, isVolatile, syncScope } = access;
  const ordering = access.ordering === "unordered" ? "monotonic" : access.ordering;
  const options = { align, ordering, isVolatile, syncScope };
  const builder = new Builder(access);
  if (access.kind === "load") {
    const zero = constants.int(integer, 0);
    const exchange = builder.cmpxchg(pointer, zero, zero, { ...options, failureOrdering: ordering });
    access.replaceWith(reinterpret(builder, builder.extractValue(exchange, [0]), access.type));
  } else {
    const exchange = builder.atomicrmw("xchg", pointer, reinterpret(builder, access.value, integer), options);
    access.erase();
    loopAroundExchange(exchange, integer);
  }
}

function loopAroundExchange(update: AtomicUpdateInstruction, integer: Type): CompareExchangeInstruction {
  const { block: before, pointer, align, ordering, isVolatile, syncScope } = update;
  // A torn first guess only costs one more turn.
  const guess = new Builder(update).load(integer, pointer, { align, isVolatile: true });
  const after = splitBlock(update);
  const loop = before.function.addBlock("atomic", after);
  before.terminator.setSuccessor(0, loop);
  const builder = new Builder(loop);
  builder.location = update.location;
  const expected = builder.phi(integer, [[guess, before]]);
  const old = reinterpret(builder, expected, update.type);
  const replacement = reinterpret(builder, UPDATES[update.operation](builder, old, update.value), integer);
  const exchange = builder.cmpxchg(pointer, expected, replacement, {
    align,
    ordering,
    failureOrdering: "monotonic",
    isVolatile,
    syncScope,
  });
  expected.addIncoming(builder.extractValue(exchange, [0]), loop);
  builder.condBr(builder.extractValue(exchange, [1]), after, loop);
  update.replaceWith(old);
  return exchange;
}

/** Calls the generic functions, which take values through memory and suit any size and alignment. */
function callLibrary(instruction: Exclude<Atomic, AtomicUpdateInstruction>, size: number): void {
  const { function: fn, pointer, accessType } = instruction;
  if (pointer.type !== types.ptr) throw unsupported("a wide atomic access in another address space", fn);
  const builder = new Builder(instruction);
  const cell = (value?: Value): Value => {
    const address = new Builder(fn.entry.first!).alloca(accessType);
    if (value !== undefined) builder.store(value, address);
    return address;
  };
  const call = (name: string, result: Type, cells: Value[], orderings: AtomicOrdering[]): Value => {
    const orders = orderings.map((ordering) => constants.int(types.i32, ORDERS[ordering]));
    const args = [constants.int(fn.module.dataLayout.indexType, size), pointer, ...cells, ...orders];
    const type = types.function(
      result,
      args.map((argument) => argument.type),
    );
    return builder.call(fn.module.runtimeFunction(name, type), args, { type });
  };
  if (instruction.kind === "store") {
    call("__atomic_store", types.void, [cell(instruction.value)], [instruction.ordering]);
    instruction.erase();
  } else if (instruction.kind === "load") {
    const result = cell();
    call("__atomic_load", types.void, [result], [instruction.ordering]);
    instruction.replaceWith(builder.load(accessType, result));
  } else {
    const cells = [cell(instruction.expected), cell(instruction.replacement)];
    const succeeded = call("__atomic_compare_exchange", types.i1, cells, [
      instruction.ordering,
      instruction.failureOrdering,
    ]);
    const pair = builder.insertValue(constants.poison(instruction.type), builder.load(accessType, cells[0]), [0]);
    instruction.replaceWith(builder.insertValue(pair, succeeded, [1]));
  }
}
