// A `memset` or `memcpy` of one row of a matrix is a loop, and often was one in the source. While its nest is modelled,
// it is written as that loop again. Afterwards the call returns, wherever the original nest remains.
import { type Loop, scalarEvolution } from "@ordo/analysis";
import { Builder, type CallInstruction, constants, type Instruction, type Type } from "@ordo/core";
import { foldTerminator, removeUnreachableBlocks, splitBlock } from "@ordo/transform";
import { isPlainBlockOperation } from "./shape.ts";

/** The type of the elements that a call fills or copies, as the nest's other accesses to that array show. */
function elementTypeOf(call: CallInstruction, all: readonly Instruction[]): Type | undefined {
  const evolution = call.function.analysis(scalarEvolution);
  const target = evolution.of(call.operand(0));
  const loop = evolution.forest.loopOf(call.block);
  if (call.operand(2).type !== evolution.layout.indexType || !target.some((part) => part.loop === loop))
    return undefined;
  for (const access of all) {
    if (access.kind !== "load" && access.kind !== "store") continue;
    if (evolution.baseOf(evolution.of(access.pointer)) !== evolution.baseOf(target)) continue;
    const type = access.accessType;
    const isWhole = 8 * 2 ** evolution.trailingZeros(evolution.of(call.operand(2))) >= type.bits;
    return (type.kind === "int" || type.kind === "float") && [8, 16, 32, 64].includes(type.bits) && isWhole
      ? type
      : undefined;
  }
  return undefined;
}

/** Puts a loop in the place of a call, and returns how to undo that. */
function writeLoop(call: CallInstruction, type: Type): () => void {
  const { callee, arguments: args, attributes, attachments, location, intrinsic } = call;
  const [target, source, length] = args;
  const before = call.block;
  const after = splitBlock(call);
  const [preheader, body, exit] = ["row.entry", "row.loop", "row.exit"].map((name) =>
    before.function.addBlock(name, after),
  );
  call.erase();
  before.terminator.erase();
  const builder = new Builder(before);
  builder.location = location;
  const guard = builder.condBr(builder.icmp("sgt", length, 0), preheader, after);
  builder.moveTo(preheader).br(body);
  const done = builder.moveTo(body).phi(length.type, [[0, preheader]]);
  const value =
    intrinsic === "memset" ? constants.zero(type) : builder.load(type, builder.offset(source, done), { align: 1 });
  builder.store(value, builder.offset(target, done), { align: 1 });
  const next = builder.add(done, type.bits / 8);
  done.addIncoming(next, body);
  builder.condBr(builder.icmp("ne", next, length), body, exit);
  builder.moveTo(exit).br(after);
  return () => {
    if (!guard.isAttached) return;
    builder.moveTo(guard).location = location;
    builder.call(callee, args, { attributes }).attachments = attachments;
    guard.setOperand(0, constants.false);
    foldTerminator(guard.block);
  };
}

/** Does some work while the fills and copies of a nest are loops. The loops of the function may be found anew. */
export function withRowLoops<Result>(root: Loop, work: () => Result): Result {
  const all = root.blocks.flatMap((block) => [...block]);
  const calls = all.filter(isPlainBlockOperation);
  const types = calls.map((call) => elementTypeOf(call, all));
  if (calls.length === 0 || types.includes(undefined)) return work();
  const fn = root.header.function;
  const restorers = calls.map((call, i) => writeLoop(call, types[i]!));
  const result = work();
  for (const restore of restorers) restore();
  removeUnreachableBlocks(fn);
  return result;
}
