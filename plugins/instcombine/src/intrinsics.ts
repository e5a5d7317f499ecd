// Calls of intrinsics, and the members of what the overflow intrinsics return.
import { simplifyIntCompare } from "@ordo/analysis";
import {
  type Block,
  type CallInstruction,
  compareIntegers,
  constants,
  type ExtractValueInstruction,
  Flag,
  type IntCompareInstruction,
  type IntPredicate,
  type IrFunction,
  isZero,
  type Value,
} from "@ordo/core";
import { answerConstantQueries, eraseWithOperands, exactObjectSize } from "@ordo/transform";
import type { Combiner } from "./combiner.ts";
import { classTestToCompare, combineMagnitude } from "./floats.ts";
import { combineTransfer } from "./memory.ts";

interface CheckedOperation {
  readonly opcode: "add" | "sub" | "mul";
  readonly isSigned: boolean;
}

const CHECKED = new Map<string, CheckedOperation>(
  (["add", "sub", "mul"] as const).flatMap((opcode) => [
    [`s${opcode}.with.overflow`, { opcode, isSigned: true }],
    [`u${opcode}.with.overflow`, { opcode, isSigned: false }],
  ]),
);

/** Does unchecked what cannot overflow. */
function dropCheck(
  call: CallInstruction,
  { opcode, isSigned }: CheckedOperation,
  combiner: Combiner,
): Value | undefined {
  const { facts } = combiner;
  const [a, b] = call.arguments;
  if (a.type.kind !== "int" || !facts.range(a).neverWraps(opcode, facts.range(b), isSigned)) return undefined;
  const result = combiner.binary(opcode, a, b, isSigned ? Flag.NoSignedWrap : Flag.NoUnsignedWrap);
  return combiner.builder.insertValue(constants.zero(call.type), result, [0]);
}

/** Computes by plain arithmetic the only member of a checked operation that is used. */
export function extractOnlyMember(
  extract: ExtractValueInstruction,
  call: CallInstruction,
  combiner: Combiner,
): Value | undefined {
  const checked = call.hasOneUse ? CHECKED.get(call.intrinsic) : undefined;
  if (checked === undefined) return undefined;
  const [a, b] = call.arguments;
  if (extract.indices[0] === 0) return combiner.binary(checked.opcode, a, b);
  if (checked.isSigned) return undefined;
  if (checked.opcode === "sub") return combiner.builder.icmp("ult", a, b);
  if (b.kind !== "int" || b.small === 0) return undefined;
  const greatest = BigInt.asUintN(b.type.bits, -1n);
  return combiner.builder.icmp("ugt", a, checked.opcode === "add" ? greatest - b.value : greatest / b.value);
}

/** By the outcomes that satisfy them: less 1, equal 2, greater 4. */
const ORDERINGS = ["", "lt", "eq", "le", "gt", "ne", "ge"];

/** Compares the operands of a three-way compare in place of its result. */
export function compareOrdering({ predicate, lhs, rhs }: IntCompareInstruction, combiner: Combiner): Value | undefined {
  if (lhs.kind !== "call" || rhs.kind !== "int" || (lhs.intrinsic !== "scmp" && lhs.intrinsic !== "ucmp"))
    return undefined;
  const { bits } = rhs.type;
  const holds = (result: bigint): number =>
    Number(compareIntegers(predicate, bits, BigInt.asUintN(bits, result), rhs.value));
  const outcomes = holds(-1n) | (holds(0n) << 1) | (holds(1n) << 2);
  if (outcomes === 0 || outcomes === 7) return constants.bool(outcomes === 7);
  const ordering = ORDERINGS[outcomes];
  const direct = (ordering === "eq" || ordering === "ne" ? ordering : lhs.intrinsic[0] + ordering) as IntPredicate;
  return (
    simplifyIntCompare(direct, lhs.operand(0), lhs.operand(1), combiner.facts) ??
    combiner.builder.icmp(direct, lhs.operand(0), lhs.operand(1))
  );
}

/** Gives the hints that are still open their safe answers, and drops assumptions, which keep their conditions alive. */
export function settleHints(fn: IrFunction): void {
  let hasQueries = false;
  for (let block: Block | null = fn.entry; block !== null; block = block.next) {
    for (let call = block.first; call !== null; call = call.next) {
      if (call.kind !== "call") continue;
      const name = call.intrinsic;
      if (name === "assume") eraseWithOperands(call);
      else hasQueries ||= name === "is.constant" || name === "objectsize";
    }
  }
  if (hasQueries) answerConstantQueries(fn);
}

/** Whether a `lifetime.start` is followed at once by its end. */
function startsEmptyLifetime(call: CallInstruction): boolean {
  const next = call.next!;
  return next.kind === "call" && next.intrinsic === "lifetime.end" && next.operand(0) === call.operand(0);
}

/** Combines a call of an intrinsic. */
export function combineIntrinsic(call: CallInstruction, combiner: Combiner): Value | undefined {
  const name = call.intrinsic;
  switch (name) {
    case "lifetime.start":
      return startsEmptyLifetime(call) ? combiner.erase(call) : undefined;
    case "memcpy":
    case "memmove":
    case "memset":
      return combineTransfer(call, combiner);
    case "assume":
      return call.operand(0) === constants.true && call.bundles.length === 0 ? combiner.erase(call) : undefined;
    case "objectsize":
      return exactObjectSize(call);
    case "fabs":
      return combineMagnitude(call, combiner);
    case "is.fpclass":
      return classTestToCompare(call, combiner);
    case "ctlz":
    case "cttz":
      return isZero(call.operand(1)) && combiner.facts.isNonZero(call.operand(0))
        ? combiner.update(call, 1, constants.true)
        : undefined;
    default: {
      const checked = CHECKED.get(name);
      return checked && dropCheck(call, checked, combiner);
    }
  }
}
