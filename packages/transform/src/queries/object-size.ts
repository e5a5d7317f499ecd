// Answers `llvm.objectsize`: how many bytes lie between a pointer and the end of its object. `_FORTIFY_SOURCE` rests on it.
//
// A pointer is followed back through address arithmetic, phis and selects, to the allocations that it may come from.
// If all on the way is constant, so is the answer. Otherwise a dynamic query computes the object's size and the
// pointer's offset beside each of those values, with phis where they have phis.
import {
  Builder,
  type CallInstruction,
  constants,
  type DataLayout,
  decomposeGep,
  type Instruction,
  isGep,
  isSized,
  isZero,
  type PhiInstruction,
  types,
  type Value,
} from "@ordo/core";

/** The most pointers that one query follows, which also bounds its recursion. */
const MAX_POINTERS = 100;

/** An allocation's size is the product of these. A value is unsigned. */
type Factors = readonly (Value | number)[];

/** The bytes of its object that lie before and after a pointer. Outside the object, one is negative. */
interface Span {
  readonly before: number;
  readonly after: number;
}

/** Which span stands for several: their common one, the least or the greatest. */
type Choice = (a: number, b: number) => number;
const common: Choice = (a, b) => (a === b ? a : Number.NaN);

function factorsOf(object: Value, layout: DataLayout): Factors | undefined {
  if (object.kind === "alloca") return [layout.sizeOf(object.allocatedType), object.count];
  if (object.isCall()) {
    const indices =
      object.attributes.function.get("allocsize") ?? object.calledFunction?.attributes.function.get("allocsize");
    if (indices === undefined) return undefined;
    return `${indices}`.split(",").map((index) => object.operand(Number(index)));
  }
  const type =
    object.kind === "argument"
      ? object.attributes.type("byval")
      : object.kind === "variable"
        ? object.definiteInitializer?.type
        : undefined;
  return type !== undefined && isSized(type) ? [layout.sizeOf(type)] : undefined;
}

/** The pointers that one is computed from; `undefined` for an object, or a pointer of unknown origin. */
function sourcesOf(pointer: Value, layout: DataLayout): readonly Value[] | undefined {
  if (isGep(pointer)) return [decomposeGep(pointer, layout).base];
  if (pointer.kind === "phi") return pointer.operands;
  if (pointer.kind === "select") return [pointer.ifTrue, pointer.ifFalse];
  return pointer.isCall() && pointer.intrinsic === "threadlocal.address" ? [pointer.operand(0)] : undefined;
}

class Query {
  private readonly call: CallInstruction;
  private readonly layout: DataLayout;
  private readonly spans = new Map<Value, Span | undefined>();
  private readonly computed = new Map<Value, readonly [size: Value, offset: Value]>();

  constructor(call: CallInstruction) {
    this.call = call;
    this.layout = call.function.module.dataLayout;
  }

  private factorsOf(object: Value): Factors | undefined {
    if (object.kind !== "null") return factorsOf(object, this.layout);
    return isZero(this.call.operand(2)) && !this.call.function.hasAttribute("null_pointer_is_valid") ? [0] : undefined;
  }

  /** Whether every object that the pointer may be in has a size. */
  findsAllObjects(): boolean {
    const pointers = new Set([this.call.operand(0)]);
    for (const pointer of pointers) {
      if (pointer.type !== types.ptr || pointers.size > MAX_POINTERS) return false;
      const sources = sourcesOf(pointer, this.layout);
      if (sources === undefined ? this.factorsOf(pointer) === undefined : sources.length === 0) return false;
      for (const source of sources ?? []) pointers.add(source);
    }
    return true;
  }

  constantSize(choose: Choice): Value | undefined {
    this.spans.clear();
    const span = this.spanOf(this.call.operand(0), choose);
    if (span === undefined || !Number.isSafeInteger(span.before) || !Number.isSafeInteger(span.after)) return undefined;
    const size = span.before < 0 ? 0 : Math.max(0, span.after);
    return size < 2 ** this.call.type.bits ? constants.int(this.call.type, size) : undefined;
  }

  private spanOf(pointer: Value, choose: Choice): Span | undefined {
    if (!this.spans.has(pointer)) {
      // A pointer that depends on itself has no constant span.
      this.spans.set(pointer, undefined);
      this.spans.set(pointer, this.measure(pointer, choose));
    }
    return this.spans.get(pointer);
  }

  private measure(pointer: Value, choose: Choice): Span | undefined {
    const spans = sourcesOf(pointer, this.layout)?.map((source) => this.spanOf(source, choose));
    if (spans === undefined) {
      const numbers = this.factorsOf(pointer)!.map((factor) =>
        typeof factor === "number" ? factor : factor.kind === "int" ? Number(factor.value) : Number.NaN,
      );
      return { before: 0, after: numbers.reduce((product, factor) => product * factor) };
    }
    if (!spans.every((span) => span !== undefined)) return undefined;
    if (!isGep(pointer)) {
      return spans.reduce((a, b) => ({ before: choose(a.before, b.before), after: choose(a.after, b.after) }));
    }
    const { offset, terms } = decomposeGep(pointer, this.layout);
    return terms.length > 0 ? undefined : { before: spans[0].before + offset, after: spans[0].after - offset };
  }

  dynamicSize(): Value {
    const [size, offset] = this.compute(this.call.operand(0));
    const builder = new Builder(this.call);
    if (isZero(offset)) return size;
    // An offset before the object is, as an unsigned number, past its end too.
    return builder.select(builder.icmp("ult", size, offset), 0, builder.sub(size, offset));
  }

  private compute(pointer: Value): readonly [Value, Value] {
    if (!this.computed.has(pointer)) this.computed.set(pointer, this.computeBeside(pointer));
    return this.computed.get(pointer)!;
  }

  /** What it makes stands just before the pointer's definition, and so is available wherever the pointer is. */
  private computeBeside(pointer: Value): readonly [Value, Value] {
    if (pointer.kind === "phi") return this.computePhis(pointer);
    const { indexType } = this.layout;
    const sources = sourcesOf(pointer, this.layout)?.map((source) => this.compute(source));
    const place: Instruction = pointer.isInstruction() ? pointer : this.call.function.entry.first!;
    const builder = new Builder(place);
    if (sources === undefined) {
      const factors = this.factorsOf(pointer)!.map((factor) =>
        typeof factor === "number" ? constants.int(indexType, factor) : builder.resize(factor, indexType, "zext"),
      );
      return [factors.reduce((product, factor) => builder.mul(product, factor)), constants.zero(indexType)];
    }
    if (pointer.kind === "select") {
      const [size, offset] = [0, 1].map((i) => builder.select(pointer.condition, sources[0][i], sources[1][i]));
      return [size, offset];
    }
    if (!isGep(pointer)) return sources[0];
    const { offset, terms } = decomposeGep(pointer, this.layout);
    let sum: Value = builder.add(sources[0][1], constants.int(indexType, offset));
    for (const { index, scale } of terms) {
      sum = builder.add(sum, builder.mul(builder.resize(index, indexType, "sext"), constants.int(indexType, scale)));
    }
    return [sources[0][0], sum];
  }

  private computePhis(pointer: PhiInstruction): readonly [Value, Value] {
    const [size, offset] = [0, 1].map(() => new Builder(pointer).phi(this.layout.indexType));
    this.computed.set(pointer, [size, offset]);
    pointer.incomingBlocks.forEach((block, i) => {
      const incoming = this.compute(pointer.operand(i));
      size.addIncoming(incoming[0], block);
      offset.addIncoming(incoming[1], block);
    });
    return [size, offset];
  }
}

/** The value of a call of `llvm.objectsize`, if it is one exact constant, which no further optimization can improve. */
export function exactObjectSize(call: CallInstruction): Value | undefined {
  const query = new Query(call);
  return query.findsAllObjects() ? query.constantSize(common) : undefined;
}

/**
 * The best value for a call of `llvm.objectsize` in reachable code: exact, computed at run time if the call allows
 * that, a bound, or "unknown".
 */
export function finalObjectSize(call: CallInstruction): Value {
  const query = new Query(call);
  const wantsLeast = !isZero(call.operand(1));
  const unknown = constants.int(call.type, wantsLeast ? 0 : -1);
  if (!query.findsAllObjects()) return unknown;
  const isDynamic = !isZero(call.operand(3)) && call.type === call.function.module.dataLayout.indexType;
  if (isDynamic) return query.constantSize(common) ?? query.dynamicSize();
  return query.constantSize(wantsLeast ? Math.min : Math.max) ?? unknown;
}
