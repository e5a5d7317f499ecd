// Random straight-line code. Every operation is defined on every input: divisors and shift counts are masked, and a
// flag that may not hold is used only where the result is then made safe.
import {
  type Builder,
  constants,
  Flag,
  type IntPredicate,
  intPredicates,
  type Type,
  types,
  type Value,
} from "@ordo/core";
import type { Choices } from "./choices.ts";

const PREDICATES = Object.keys(intPredicates) as IntPredicate[];

/** The bytes of each array that random accesses stay within. */
export const ARRAY_BYTES = 128;

/** Adds random operations on the values that are available at a builder's position. */
export class Operations {
  private readonly choices: Choices;
  private readonly builder: Builder;
  private readonly palette: readonly Type[];
  private readonly arrays: readonly Value[];
  /** What may be used: the values that dominate the position. */
  readonly available: Value[];

  constructor(
    choices: Choices,
    builder: Builder,
    palette: readonly Type[],
    arrays: readonly Value[],
    available: Value[],
  ) {
    this.choices = choices;
    this.builder = builder;
    this.palette = palette;
    this.arrays = arrays;
    this.available = available;
  }

  constant(type: Type): Value {
    const lane = (): ReturnType<typeof constants.int> =>
      constants.int(type.scalar, this.choices.integer(type.scalar.bits));
    if (type.kind !== "vector") return lane();
    return this.choices.oneIn(2)
      ? constants.splat(type, lane())
      : constants.aggregate(type, Array.from({ length: type.length }, lane));
  }

  value(type: Type): Value {
    const { choices } = this;
    const candidates = this.available.filter((value) => value.type === type);
    if (candidates.length > 0 && !choices.oneIn(6))
      return choices.pick(choices.oneIn(2) ? candidates.slice(-3) : candidates);
    return choices.oneIn(2) ? this.constant(type) : this.convert(choices.pick(this.available), type);
  }

  convert(value: Value, type: Type): Value {
    const { builder, choices } = this;
    const from = value.type;
    if (from.kind === "vector" && !(type.kind === "vector" && type.length === from.length)) {
      if (choices.oneIn(3))
        return this.convert(builder.cast("bitcast", value, types.int(from.length * from.element.bits)), type);
      if (choices.oneIn(2)) return this.convert(builder.extractElement(value, choices.below(from.length)), type);
      return this.convert(
        builder.intrinsic(`vector.reduce.${choices.pick(["add", "xor", "umax", "smin"])}`, [value], from.element),
        type,
      );
    }
    if (type.kind === "vector" && from.kind !== "vector") {
      return builder.insertElement(this.constant(type), this.convert(value, type.element), choices.below(type.length));
    }
    return builder.resize(value, type, choices.pick(["zext", "sext"]));
  }

  condition(type: Type = this.choices.pick(this.palette.filter(({ kind }) => kind === "int"))): Value {
    const { builder, choices } = this;
    const earlier = this.available.filter((value) => value.type === types.withScalar(type, types.i1));
    if (earlier.length > 0 && choices.oneIn(3))
      return choices.oneIn(3) ? builder.not(choices.pick(earlier)) : choices.pick(earlier);
    const condition = builder.icmp(choices.pick(PREDICATES), this.value(type), this.value(type));
    this.available.push(condition);
    return condition;
  }

  private address(): Value {
    const { builder, choices } = this;
    const array = choices.pick(this.arrays);
    if (!choices.oneIn(3)) return builder.offset(array, choices.pick([0, 0, 4, 4, 8, 1, 2, 16]), Flag.InBounds);
    const index = builder.binary("and", this.value(types.i32), 3);
    return builder.gep(
      types.i32,
      array,
      [choices.oneIn(2) ? builder.add(index, 1, Flag.NoSignedWrap) : index],
      Flag.InBounds,
    );
  }

  /** Adds one operation, and the few instructions that make it safe. */
  add(callees: readonly Value[]): void {
    const { builder, choices } = this;
    const type = choices.pick(this.palette);
    const isStorable = type.scalar.bits % 8 === 0;
    const kind = choices.below(20);
    if (kind < 3 && isStorable)
      builder.store(this.value(type), this.address(), { align: 1, isVolatile: choices.oneIn(30) });
    else if (kind < 7 && isStorable) this.available.push(builder.load(type, this.address(), { align: 1 }));
    else if (kind === 7 && choices.oneIn(2)) this.blockOperation();
    else if (kind === 8 && callees.length > 0) {
      this.available.push(
        builder.call(choices.pick(callees), [this.value(types.i32), this.value(types.i32), choices.pick(this.arrays)]),
      );
    } else if (kind < 12) this.repeat();
    else this.available.push(this.compute(type));
  }

  private blockOperation(): void {
    const { builder, choices } = this;
    const [name, source] = choices.oneIn(2) ? ["memset", this.value(types.i8)] : ["memmove", this.address()];
    const args = [
      this.address(),
      source,
      constants.int(types.i32, choices.pick([1, 4, 7, 8, 16, 33])),
      constants.false,
    ];
    builder.intrinsic(
      name,
      args,
      types.void,
      name === "memset" ? [types.ptr, types.i32] : [types.ptr, types.ptr, types.i32],
    );
  }

  /** Computes an earlier value again, so that there is something redundant. */
  private repeat(): void {
    const earlier = this.choices.pick(this.available);
    if (!earlier.isInstruction() || (!earlier.isPure && earlier.kind !== "load")) return;
    this.available.push(this.builder.insert(earlier.clone()));
  }

  private compute(type: Type): Value {
    const { builder, choices } = this;
    const [a, b] = [this.value(type), this.value(type)];
    const { bits } = type.scalar;
    const count = (): Value =>
      choices.oneIn(2)
        ? constants.intOrSplat(type, choices.below(bits))
        : builder.binary("and", b, 2 ** (31 - Math.clz32(bits)) - 1);
    switch (choices.below(12)) {
      case 0:
        return builder.binary(choices.pick(["shl", "lshr", "ashr"]), a, count());
      case 1:
        return builder.select(this.condition(choices.oneIn(2) ? type : undefined), a, b);
      case 2:
        return bits > 2 && bits <= 64 ? this.divide(a, b) : builder.not(a);
      case 3:
        return builder.intrinsic(
          choices.pick(["umin", "umax", "smin", "smax", "uadd.sat", "usub.sat", "sadd.sat", "ssub.sat"]),
          [a, b],
        );
      case 4:
        if (choices.oneIn(2))
          return builder.intrinsic(choices.pick(["fshl", "fshr"]), [a, choices.oneIn(2) ? a : b, this.value(type)]);
        if (choices.oneIn(2)) return builder.intrinsic(choices.pick(["ctlz", "cttz", "abs"]), [a, constants.false]);
        return builder.intrinsic(choices.pick(bits % 16 === 0 ? ["bswap", "ctpop", "bitreverse"] : ["ctpop"]), [a]);
      case 5:
        return this.checked(a, b);
      case 6:
        if (type.kind !== "vector") return builder.resize(this.condition(), type, choices.pick(["zext", "sext"]));
        return builder.shuffle(
          a,
          b,
          Array.from({ length: type.length }, () => choices.below(2 * type.length)),
        );
      default:
        return builder.binary(
          choices.pick(["add", "add", "sub", "mul", "and", "or", "xor"]),
          a,
          choices.oneIn(4) ? this.constant(type) : b,
        );
    }
  }

  /** The divisor is positive, so that neither zero nor the least number over -1 occurs. */
  private divide(a: Value, b: Value): Value {
    const { builder, choices } = this;
    const largest = (1n << BigInt(a.type.scalar.bits - 1)) - 1n;
    const divisor = choices.oneIn(2)
      ? choices.integer(a.type.scalar.bits) & largest || 3n
      : builder.binary("or", builder.binary("and", b, largest), 1);
    return builder.binary(choices.pick(["udiv", "urem", "sdiv", "srem"]), a, divisor);
  }

  /** An operation with a no-wrap flag, chosen only when it does not wrap. */
  private checked(a: Value, b: Value): Value {
    const { builder, choices } = this;
    const [sign, kind] = [choices.pick(["s", "u"]), choices.pick(["add", "sub", "mul"] as const)];
    const pair = builder.intrinsic(
      `${sign}${kind}.with.overflow`,
      [a, b],
      types.struct([a.type, types.withScalar(a.type, types.i1)]),
    );
    const strict = builder.binary(kind, a, b, sign === "s" ? Flag.NoSignedWrap : Flag.NoUnsignedWrap);
    return builder.select(builder.extractValue(pair, [1]), choices.oneIn(2) ? builder.binary(kind, a, b) : b, strict);
  }
}
