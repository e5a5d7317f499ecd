// Which functions call which. It is a snapshot of the whole module, so it is not cached with any one function.
import type { Call, IrFunction, Module } from "@ordo/core";
import { forEachComponent } from "../dataflow/solver.ts";

/** One function in a {@link CallGraph}. Intrinsics and inline assembly are no part of it. */
export interface CallGraphNode {
  readonly function: IrFunction;
  /** The functions that it calls by name, each once, in the order of their first calls. */
  readonly callees: readonly IrFunction[];
  readonly callers: readonly IrFunction[];
  /** Its calls through pointers and aliases, which may reach any function that has unknown callers. */
  readonly indirectCalls: readonly Call[];
  /** Whether another module can name it, or its address is taken. */
  readonly hasUnknownCallers: boolean;
  /** Whether it is on a cycle of calls by name. */
  readonly isRecursive: boolean;
}

/** The calls among the functions of a module, declared ones included. */
export interface CallGraph {
  nodeOf(fn: IrFunction): CallGraphNode;
  /** The sets of functions that call each other, each after those that it calls. */
  readonly components: readonly (readonly IrFunction[])[];
}

class Node implements CallGraphNode {
  readonly function: IrFunction;
  readonly index: number;
  readonly inputs: Node[] = [];
  readonly callees: IrFunction[] = [];
  readonly callers: IrFunction[] = [];
  readonly indirectCalls: Call[] = [];
  hasUnknownCallers: boolean;
  isRecursive = false;

  constructor(fn: IrFunction, index: number) {
    this.function = fn;
    this.index = index;
    this.hasUnknownCallers = !fn.hasLocalLinkage || fn.isUsedInConstant;
    for (let use = fn.firstUse; use !== null; use = use.next)
      this.hasUnknownCallers ||= !use.user.isCall() || use.index !== use.user.operandCount - 1;
  }
}

/** The call graph of a module as it is now. */
export function callGraph(module: Module): CallGraph {
  const functions = module.functions.filter(({ intrinsic }) => intrinsic === "");
  const nodes = new Map(functions.map((fn, index) => [fn, new Node(fn, index)]));
  for (const [fn, node] of nodes) {
    for (const call of fn.instructions) {
      if (!call.isCall() || call.intrinsic !== "" || call.callee.kind === "asm") continue;
      const callee = call.callee.kind === "function" ? nodes.get(call.callee) : undefined;
      if (callee === undefined) node.indirectCalls.push(call);
      else if (callee.callers.at(-1) !== fn) {
        callee.callers.push(fn);
        node.callees.push(callee.function);
        node.inputs.push(callee);
      }
    }
  }
  const components: IrFunction[][] = [];
  forEachComponent(
    [...nodes.values()],
    (node) => components.push([node.function]),
    (cycle) => {
      for (const node of cycle) node.isRecursive = true;
      components.push(cycle.map((node) => node.function));
    },
  );
  return { components, nodeOf: (fn) => nodes.get(fn) ?? new Node(fn, -1) };
}
