// Calls of the C library that a few instructions do faster: comparisons of a few bytes, and square roots.
import { Builder, type CallInstruction, constants, types, type Value } from "@ordo/core";
import { setBranchWeights, splitBlock } from "@ordo/transform";
import type { LegalityTable } from "../description/table.ts";

const MOST_COMPARED_WORDS = 4;
const RARELY = 2000;

function isTestedOnlyForZero(call: CallInstruction): boolean {
  return call.users.every(
    (user) =>
      user.kind === "icmp" &&
      (user.predicate === "eq" || user.predicate === "ne") &&
      user.rhs === constants.zero(call.type),
  );
}

function inlineComparison(call: CallInstruction, { word, description }: LegalityTable): void {
  const [first, second, size] = call.arguments;
  if (size?.kind !== "int" || first.type !== types.ptr || second.type !== types.ptr || call.type !== types.i32) return;
  const length = size.small;
  if (!(length > 0 && length <= (MOST_COMPARED_WORDS * word.bits) / 8) || !description.allowsMisalignedAccess) return;
  const step = Math.min(word.bits / 8, 1 << (31 - Math.clz32(length)));
  const type = types.int(step * 8);
  const builder = new Builder(call);
  const loadBoth = (offset: number): Value[] =>
    [first, second].map((base) => builder.load(type, builder.offset(base, offset), { align: 1 }));
  if (call.calledFunction!.name === "bcmp" || isTestedOnlyForZero(call)) {
    // The last piece may overlap the one before.
    const differences = Array.from({ length: Math.ceil(length / step) }, (_, i): Value => {
      const [a, b] = loadBoth(Math.min(i * step, length - step));
      return builder.binary("xor", a, b);
    });
    const differs = builder.icmp(
      "ne",
      differences.reduce((a, b) => builder.binary("or", a, b)),
      0,
    );
    call.replaceWith(builder.cast("zext", differs, call.type));
  } else if (step === length) {
    const ordered = loadBoth(0).map((value) => (step > 1 ? builder.intrinsic("bswap", [value]) : value));
    call.replaceWith(builder.intrinsic("ucmp", ordered, call.type, [call.type, type]));
  }
}

/** The instruction does all but set `errno`, so the call is left for negative operands. */
function inlineSquareRoot(call: CallInstruction, table: LegalityTable): void {
  const { type, block } = call;
  const expected = call.calledFunction!.name === "sqrt" ? types.double : types.float;
  if (type !== expected || call.argumentCount !== 1 || call.operand(0).type !== type || !table.isLegal("sqrt", type))
    return;
  const builder = new Builder(call);
  const root = builder.intrinsic("sqrt", [call.operand(0)]);
  const isNegative = builder.fcmp("olt", call.operand(0), constants.zero(type));
  const after = splitBlock(call.next!);
  const slow = splitBlock(call);
  block.terminator.erase();
  setBranchWeights(builder.moveTo(block).condBr(isNegative, slow, after), [1, RARELY]);
  const result = builder.moveTo(after.first!).phi(type, [[root, block]]);
  call.replaceAllUsesWith(result);
  result.addIncoming(call, slow);
}

const INLINERS = new Map([
  ["memcmp", inlineComparison],
  ["bcmp", inlineComparison],
  ["sqrt", inlineSquareRoot],
  ["sqrtf", inlineSquareRoot],
]);

/** Whether this calls one of those functions, and may be taken to mean the standard one. */
export function isInlinedLibraryCall(call: CallInstruction): boolean {
  const { callee } = call;
  if (callee.kind !== "function" || !callee.isDeclaration || !INLINERS.has(callee.name)) return false;
  const own = call.function.attributes.function;
  const isForbidden = own.string("no-builtins") !== undefined || own.string(`no-builtin-${callee.name}`) !== undefined;
  const isSpecial = call.hasAttribute("nobuiltin") || call.hasAttribute("strictfp") || call.tail === "musttail";
  return call.calledFunction === callee && !isForbidden && !isSpecial;
}

/** Inlines such a call, if its arguments allow. */
export function inlineLibraryCall(call: CallInstruction, table: LegalityTable): void {
  INLINERS.get(call.calledFunction!.name)!(call, table);
}
