// The order in which functions are optimized: a postorder of the call graph, so that outside recursion every callee
// is finished before its callers begin. It is found from use lists, without reading any body.
import type { IrFunction, Module } from "@ordo/core";

/** A postorder of all that the roots reach. */
export function calleesFirst(
  roots: readonly IrFunction[],
  calleesOf: (caller: IrFunction) => readonly IrFunction[],
): IrFunction[] {
  const order: IrFunction[] = [];
  const seen = new Set<IrFunction>();
  const path = [{ fn: undefined as IrFunction | undefined, callees: roots, next: 0 }];
  while (path.length > 0) {
    const frame = path[path.length - 1];
    if (frame.next === frame.callees.length) {
      path.pop();
      if (frame.fn !== undefined) order.push(frame.fn);
      continue;
    }
    const callee = frame.callees[frame.next++];
    if (seen.has(callee)) continue;
    seen.add(callee);
    path.push({ fn: callee, callees: calleesOf(callee), next: 0 });
  }
  return order;
}

/** The defined functions, each after those that it mentions: taking an address may turn into a call. */
export function definitionsInCallOrder(module: Module): IrFunction[] {
  const definitions = module.functions.filter((fn) => !fn.isDeclaration);
  const callees = new Map(definitions.map((fn) => [fn, [] as IrFunction[]]));
  for (const callee of definitions) {
    for (let use = callee.firstUse; use !== null; use = use.next) {
      const known = callees.get(use.user.block?.function);
      if (known !== undefined && known.at(-1) !== callee) known.push(callee);
    }
  }
  return calleesFirst(definitions, (caller) => callees.get(caller)!);
}
