// Calls of the C library that a few instructions do faster: comparisons of a few bytes, and square roots.
import { Builder, type CallInstruction, constants, types } from "@ordo/core";
import { allowsBuiltin, bytesDiffer, isOnlyTestedForZero, setBranchWeights, splitBlock } from "@ordo/transform";
import type { LegalityTable } from "../description/table.ts";

const MOST_COMPARED_WORDS = 4;
const RARELY = 2000;

function inlineComparison(call: CallInstruction, { word, description }: LegalityTable): void {
  const [first, second, size] = call.arguments;
  if (size?.kind !== "int" || first.type !== types.ptr || second.type !== types.ptr || call.type !== types.i32) return;
  const length = size.small;
  if (!(length > 0 && length <= (MOST_COMPARED_WORDS * word.bits) / 8) || !description.allowsMisalignedAccess) return;
  const builder = new Builder(call);
  if (call.calledFunction!.name === "bcmp" || isOnlyTestedForZero(call)) {
    call.replaceWith(builder.cast("zext", bytesDiffer(builder, first, second, length, word.bits / 8), call.type));
  } else if (length * 8 <= word.bits && (length & (length - 1)) === 0) {
    const type = types.int(length * 8);
    const loaded = [first, second].map((base) => builder.load(type, base, { align: 1 }));
    const ordered = loaded.map((value) => (length > 1 ? builder.intrinsic("bswap", [value]) : value));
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
  const isSpecial = call.hasAttribute("nobuiltin") || call.hasAttribute("strictfp") || call.tail === "musttail";
  return call.calledFunction === callee && allowsBuiltin(call.function, callee.name) && !isSpecial;
}

/** Inlines such a call, if its arguments allow. */
export function inlineLibraryCall(call: CallInstruction, table: LegalityTable): void {
  INLINERS.get(call.calledFunction!.name)!(call, table);
}
