// Inlining the functions that have one call, all at once and before the main optimizer, which then sees their code
// only in its final place.
//
// These calls make the functions a forest. Sizes are summed from the leaves, to decide which calls to inline, and the
// calls are then inlined from the roots, so that each body is copied once however deep it lies.
import {
  type Call,
  type Comdat,
  defineModulePass,
  type IrFunction,
  type Module,
  type ModulePass,
  type PassContext,
} from "@ordo/core";
import { callCosts } from "./cost.ts";
import { callsItself, fitsCaller, prohibition, stackBytes } from "./policy.ts";
import { replaceByBody } from "./replace.ts";

/** Other modules may have the same function, and then share its code, so only one that costs this little is inlined. */
const MAX_SHARED_COST = 225;

/** A function, with all that is to be inlined into it. */
interface Body {
  readonly fn: IrFunction;
  readonly callees: Body[];
  caller: Body | undefined;
  size: number;
  cost: number;
  stackBytes: number;
  isInlined: boolean;
}

/** The call that is the only mention of a function. */
function onlyCallOf(fn: IrFunction): Call | undefined {
  if (!fn.hasOneUse || fn.isUsedInConstant) return undefined;
  const { user } = fn.firstUse!;
  return user.isCall() && user.calledFunction === fn && !user.function.hasAttribute("optnone") ? user : undefined;
}

/** The comdats with several members, which stay or go together. */
function sharedComdats(module: Module): Set<Comdat | undefined> {
  const seen = new Set<Comdat>();
  const shared = new Set<Comdat | undefined>();
  for (const { comdat } of module.globals) if (comdat !== undefined) (seen.has(comdat) ? shared : seen).add(comdat);
  return shared;
}

/** The trees of the forest, each body before its callees. A cycle of only calls is dead code, and is left out. */
function callersFirst(module: Module): Body[] {
  const bodies = new Map<IrFunction, Body>();
  for (const fn of module.functions) {
    if (fn.isDeclaration) continue;
    bodies.set(fn, { fn, callees: [], caller: undefined, size: 0, cost: 0, stackBytes: 0, isInlined: false });
  }
  const shared = sharedComdats(module);
  const order: Body[] = [];
  for (const body of bodies.values()) {
    const { fn } = body;
    const call = fn.isDiscardable && !shared.has(fn.comdat) ? onlyCallOf(fn) : undefined;
    body.caller = call && bodies.get(call.function);
    (body.caller?.callees ?? order).push(body);
  }
  for (let i = 0; i < order.length; i++) for (const callee of order[i].callees) order.push(callee);
  return order;
}

/** Decides on the calls in a body, whose callees have had theirs decided. */
function chooseCallees(caller: Body, context: PassContext): void {
  const isRecursive = callsItself(caller.fn);
  for (const callee of caller.callees) {
    const { fn } = callee;
    const call = onlyCallOf(fn)!;
    callee.size += fn.valueIdLimit;
    callee.stackBytes += stackBytes(fn);
    if (!fitsCaller(callee.size, callee.stackBytes, isRecursive) || prohibition(call, fn, context) !== undefined)
      continue;
    const isShared = !fn.hasLocalLinkage;
    if (isShared || !caller.fn.hasLocalLinkage) callee.cost += fn.analysis(callCosts).cost;
    if (isShared && (callee.cost > MAX_SHARED_COST || call.hasAttribute("cold"))) continue;
    callee.isInlined = true;
    caller.size += callee.size;
    caller.cost += callee.cost;
    caller.stackBytes += callee.stackBytes;
  }
}

/** Inlines the functions that have one call, so that their code is optimized once rather than twice. */
export const inlineOnce: ModulePass = defineModulePass((module, context) => {
  const order = callersFirst(module);
  for (let i = order.length - 1; i >= 0; i--) if (order[i].callees.length > 0) chooseCallees(order[i], context);
  for (const { fn, isInlined } of order) {
    // The call is by now a copy, or was dropped as dead code when its caller was inlined.
    const call = isInlined ? onlyCallOf(fn) : undefined;
    if (call !== undefined && prohibition(call, fn, context) === undefined) replaceByBody(call, context);
    if (isInlined && !fn.hasUses) module.erase(fn);
  }
});
