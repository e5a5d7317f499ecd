// The blocks and phis of `if` and `while`, for the builder. An arm or a body is a callback that builds its code, and
// may leave the builder in any block, ended or not.
import { CompileError } from "../diagnostics.ts";
import type { Block } from "./block.ts";
import type { Builder } from "./builder.ts";
import { type Operand, toValue, typeOf } from "./operands.ts";
import { type Type, types } from "./type.ts";
import type { Value } from "./value.ts";

/** The ways out of the body of a loop. Each ends the current block. */
export interface LoopExits {
  break(): void;
  continue(): void;
}

/** Lists a block last and goes on in it, so that the blocks follow the order of the source. */
function enter(builder: Builder, block: Block): void {
  block.moveBefore(null);
  builder.moveTo(block);
}

function fallThrough(builder: Builder, target: Block): boolean {
  if (builder.block.isTerminated) return false;
  builder.br(target);
  return true;
}

/** Comes before any block is added, so that a mistake leaves the function as it was. */
function requireOpenBlock(builder: Builder, construct: string, callbacks: readonly unknown[]): void {
  if (callbacks.some((callback) => typeof callback !== "function"))
    throw new CompileError(`${construct} takes functions that build its parts, as in () => builder.ret(0)`);
  const { isTerminated, name } = builder.block;
  if (isTerminated) throw new CompileError(`${construct} needs a block that has not ended, and %${name} has`);
}

/** @internal Returns what each arm that reaches the join returned, and the block that it comes from. */
export function buildIf<T>(builder: Builder, condition: Operand, arms: readonly (() => T)[]): (readonly [T, Block])[] {
  requireOpenBlock(builder, "if", arms);
  const test = toValue(condition, types.i1);
  if (test.type !== types.i1)
    throw new CompileError(`the condition of if must have type i1, but has type ${test.type}`);
  const starts = arms.map((_, i) => builder.function.addBlock(i === 0 ? "then" : "else"));
  const join = builder.function.addBlock("endif");
  builder.condBr(test, starts[0], starts[1] ?? join);
  const ends = arms.flatMap((arm, i) => {
    enter(builder, starts[i]);
    const result = arm();
    return fallThrough(builder, join) ? [[result, builder.block] as const] : [];
  });
  if (join.predecessors.length > 0) enter(builder, join);
  else join.erase();
  return ends;
}

/** @internal */
export function buildChoice(
  builder: Builder,
  condition: Operand,
  arms: readonly (() => Operand)[],
  type?: Type,
): Value {
  const ends = buildIf(builder, condition, arms);
  const merged = type ?? ends.map(([result]) => typeOf(result)).find((known) => known !== undefined);
  if (ends.length === 0) throw new CompileError("choose needs an arm that gives a value, but both end their blocks");
  if (merged === undefined) throw new CompileError("choose needs a type, since no arm gives a value that has one");
  return builder.phi(merged, ends);
}

/** @internal */
export function buildWhile(builder: Builder, condition: () => Operand, body: (loop: LoopExits) => void): void {
  requireOpenBlock(builder, "while", [condition, body]);
  const [test, start, exit] = ["while", "do", "endwhile"].map((name) => builder.function.addBlock(name));
  builder.br(test);
  builder.moveTo(test);
  builder.condBr(condition(), start, exit);
  enter(builder, start);
  body({ break: () => void builder.br(exit), continue: () => void builder.br(test) });
  fallThrough(builder, test);
  enter(builder, exit);
}
