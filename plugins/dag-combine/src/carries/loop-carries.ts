/**
 * A DAG sees a phi as a register that may hold anything, so a carry that goes round a loop would be a whole word to it.
 * This pass, on the IR, narrows such a phi to an `i1`, or to one word where a product's high half is carried.
 *
 * The proof is by induction: assume that the phi is within a range, and bound what it is given. A bound is an interval
 * of whole numbers, one of which the value equals modulo its width.
 */
import {
  type Block,
  Builder,
  defineFunctionPass,
  type FunctionPass,
  type PhiInstruction,
  type Type,
  types,
  type Value,
} from "@ordo/core";

type Bound = readonly [least: bigint, most: bigint];

const BIT: Bound = [0n, 1n];
const MOST_VISITS = 160;
const MOST_INCOMING = 4;

const unsignedRange = (bits: number): Bound => [0n, (1n << BigInt(bits)) - 1n];
const signedRange = (bits: number): Bound => [-(1n << BigInt(bits - 1)), (1n << BigInt(bits - 1)) - 1n];
const isWithin = (inner: Bound, outer: Bound): boolean => inner[0] >= outer[0] && inner[1] <= outer[1];
const readAs = (bound: Bound, range: Bound): Bound => (isWithin(bound, range) ? bound : range);

/** An addition or subtraction whose overflow a value is, as a compare or an intrinsic spells it. */
interface Overflow {
  readonly isSum: boolean;
  readonly terms: readonly [Value, Value];
}

function overflowOf(value: Value): Overflow | undefined {
  const test = value.kind === "zext" ? value.source : value;
  if (test.kind === "extractvalue" && test.indices[0] === 1) return checkedOperation(test.aggregate);
  if (test.kind !== "icmp" || (test.predicate !== "ult" && test.predicate !== "ugt")) return undefined;
  const [below, above] = test.predicate === "ult" ? [test.lhs, test.rhs] : [test.rhs, test.lhs];
  const [sum, difference] = [operationOf(below), operationOf(above)];
  if (sum?.isSum && sum.terms.includes(above)) return sum;
  return difference?.isSum === false && difference.terms[0] === below
    ? difference
    : { isSum: false, terms: [below, above] };
}

function checkedOperation(call: Value): Overflow | undefined {
  if (call.kind !== "call" || !/^u(?:add|sub)\.with\.overflow$/.test(call.intrinsic)) return undefined;
  return { isSum: call.intrinsic[1] === "a", terms: [call.operand(0), call.operand(1)] };
}

function operationOf(value: Value): Overflow | undefined {
  if (value.kind === "extractvalue" && value.indices[0] === 0) return checkedOperation(value.aggregate);
  return value.kind === "add" || value.kind === "sub"
    ? { isSum: value.kind === "add", terms: [value.lhs, value.rhs] }
    : undefined;
}

function isResultOf(value: Value, { isSum, terms }: Overflow): boolean {
  const operation = operationOf(value);
  return operation?.isSum === isSum && operation.terms[0] === terms[0] && operation.terms[1] === terms[1];
}

/** Bounds values, given that every phi that it meets is within `assumed`. */
class Induction {
  readonly phis = new Set<PhiInstruction>();
  private readonly bounds = new Map<Value, Bound>();
  private visits = 0;

  constructor(
    private readonly type: Type,
    private readonly assumed: Bound,
  ) {}

  holdsFor(start: PhiInstruction): boolean {
    this.phis.add(start);
    for (const phi of this.phis) {
      if (!phi.operands.every((value) => isWithin(this.boundOf(value), this.assumed))) return false;
    }
    return true;
  }

  private boundOf(value: Value): Bound {
    if (!this.bounds.has(value)) this.bounds.set(value, this.compute(value));
    return this.bounds.get(value)!;
  }

  private unsigned(value: Value): Bound {
    return readAs(this.boundOf(value), unsignedRange(value.type.bits));
  }

  private compute(value: Value): Bound {
    const { bits } = value.type;
    if (value.kind === "int") return bits === 1 ? [value.value, value.value] : [value.signed, value.signed];
    if (++this.visits > MOST_VISITS) return unsignedRange(bits);
    switch (value.kind) {
      case "phi":
        if (value.type !== this.type || value.operandCount > MOST_INCOMING) break;
        this.phis.add(value);
        return this.assumed;
      case "zext":
        return this.unsigned(value.source);
      case "sext":
        return readAs(this.boundOf(value.source), signedRange(value.source.type.bits));
      case "trunc":
        return this.boundOf(value.source);
      case "add": {
        if (this.excludeEachOther(value.lhs, value.rhs) || this.excludeEachOther(value.rhs, value.lhs)) return BIT;
        const [a, b] = [this.boundOf(value.lhs), this.boundOf(value.rhs)];
        return [a[0] + b[0], a[1] + b[1]];
      }
      case "sub": {
        const [a, b] = [this.boundOf(value.lhs), this.boundOf(value.rhs)];
        return [a[0] - b[1], a[1] - b[0]];
      }
      case "mul":
        return [0n, this.unsigned(value.lhs)[1] * this.unsigned(value.rhs)[1]];
      case "and":
        return value.rhs.kind === "int" ? [0n, value.rhs.value] : [0n, this.unsigned(value.lhs)[1]];
      case "or":
      case "xor":
        if (isWithin(this.boundOf(value.lhs), BIT) && isWithin(this.boundOf(value.rhs), BIT)) return BIT;
        break;
      case "select": {
        const [a, b] = [this.boundOf(value.ifTrue), this.boundOf(value.ifFalse)];
        return [a[0] < b[0] ? a[0] : b[0], a[1] > b[1] ? a[1] : b[1]];
      }
      case "lshr":
      case "ashr": {
        if (value.rhs.kind !== "int" || value.rhs.value >= bits) break;
        const [least, most] = readAs(
          this.boundOf(value.lhs),
          (value.kind === "lshr" ? unsignedRange : signedRange)(bits),
        );
        return [least >> value.rhs.value, most >> value.rhs.value];
      }
    }
    return unsignedRange(bits);
  }

  /** Two steps that together add or subtract a word and a bit cannot both overflow. */
  private excludeEachOther(earlier: Value, later: Value): boolean {
    const [first, second] = [overflowOf(earlier), overflowOf(later)];
    if (first === undefined || second?.isSum !== first.isSum) return false;
    const place = second.terms.findIndex((term) => isResultOf(term, first));
    if (place < 0 || (place > 0 && !first.isSum)) return false;
    const steps = [second.terms[1 - place], first.terms[1], ...(first.isSum ? [first.terms[0]] : [])];
    return steps.some((step) => isWithin(this.boundOf(step), BIT));
  }
}

function isSummed(value: Value, depth = 0): boolean {
  for (let use = value.isInstruction() ? value.firstUse : null; use !== null; use = use.next) {
    const { user } = use;
    if ((user.kind === "add" || user.kind === "sub") && user.rhs.kind !== "int") return true;
    if (checkedOperation(user) !== undefined || (depth === 0 && user.isCast() && isSummed(user, 1))) return true;
  }
  return false;
}

function narrow(phi: PhiInstruction, type: Type, extension: "zext" | "sext"): void {
  const builder = new Builder(phi);
  const narrowed = builder.phi(type);
  const parts = new Map<Block, Value>();
  phi.incomingBlocks.forEach((block, i) => {
    if (!parts.has(block)) parts.set(block, builder.moveTo(block.terminator).cast("trunc", phi.operand(i), type));
    narrowed.addIncoming(parts.get(block)!, block);
  });
  phi.replaceWith(builder.moveTo(phi.block.firstInsertionPoint).cast(extension, narrowed, phi.type));
  // What wants the last carry after the loop extends it there.
  for (const [block, part] of parts) {
    const whole = part.kind === "trunc" ? part.source : part;
    if (!whole.isInstruction() || whole.block !== block) continue;
    for (let use = whole.firstUse, next = use?.next ?? null; use !== null; use = next, next = use?.next ?? null) {
      if (use.user.block !== block) use.set(builder.moveTo(block.terminator).cast(extension, part, whole.type));
    }
  }
}

/** The `narrow-carries` pass. */
export const narrowCarries: FunctionPass = defineFunctionPass((fn, context) => {
  const word = fn.module.dataLayout.indexType;
  const choices = [
    [types.i1, "zext", BIT],
    [types.i1, "sext", [-1n, 0n]],
    [word, "zext", unsignedRange(word.bits)],
  ] as const;
  for (const block of fn.blocks) {
    for (const phi of [...block.phis]) {
      if (phi.type.kind !== "int" || phi.operandCount > MOST_INCOMING || !isSummed(phi)) continue;
      if (phi.operands.some((value) => value.isInstruction() && value.isTerminator())) continue;
      const choice = choices.find(
        ([type, , range]) => type.bits < phi.type.bits && new Induction(phi.type, range).holdsFor(phi),
      );
      if (choice === undefined) continue;
      narrow(phi, choice[0], choice[1]);
      context.count("narrowed");
    }
  }
});
