// A large result goes from the call that makes it to a `store`, and from a `load` to a `ret`, as one copy of its bytes.
// Preparing the function has put each such pair side by side.
import { type DagNode, type Instruction, types, type Value } from "@ordo/core";
import { isCopyable, isLargeAggregate } from "../prepare/large-aggregates.ts";
import { callRuntime } from "./abi.ts";
import type { BlockBuilder } from "./builder.ts";
import type { LoweringContext } from "./context.ts";

/** Whether the value has no nodes, because the copy is made where it is defined. */
export function isCopiedWhole({ layout }: LoweringContext, value: Value): boolean {
  if (!isLargeAggregate(value.type, layout) || !value.isInstruction() || !value.hasOneUse) return false;
  const { user } = value.firstUse!;
  if (user !== value.next) return false;
  return value.kind === "call"
    ? value.callee.kind !== "asm" && value.intrinsic === "" && isCopyable(user)
    : isCopyable(value) && user.kind === "ret";
}

/** Copies a value from `source` to where its user would put it. */
export function copyWhole(
  { context, values, memory, signature }: BlockBuilder,
  value: Instruction,
  source: DagNode,
): void {
  const { dag } = context;
  const user = value.next!;
  const target =
    user.kind === "store"
      ? values.get(user.pointer)
      : dag.numbered("register", dag.pointerType, signature.registers[0]);
  const length = dag.int(dag.pointerType, context.layout.sizeOf(value.type));
  memory.advance(callRuntime(context, "memmove", types.void, [target, source, length], memory.flush()).chain);
}
