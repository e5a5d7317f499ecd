// The objects that pointers point into: where each is allocated, how large it is, and whether its address escapes.
import { type Call, type DataLayout, type Instruction, isGep, isSized, type Use, type Value } from "@ordo/core";

const MAX_STEPS = 64;
const MAX_OBJECTS = 6;
/** A global has uses in every function, so only one with few is followed. */
const MAX_GLOBAL_USES = 128;

/** The pointer that `value` is computed from without leaving its object, if there is one. */
function derivedFrom(value: Value): Value | undefined {
  if (isGep(value)) return value.kind === "expression" ? value.operands[0] : value.pointer;
  if (value.kind === "bitcast" || value.kind === "freeze") return value.source;
  if (!value.isCall()) return undefined;
  const { intrinsic } = value;
  if (intrinsic === "") return undefined;
  const passesOn =
    intrinsic === "threadlocal.address" || intrinsic === "ptrmask" || intrinsic.endsWith(".invariant.group");
  return passesOn ? value.operand(0) : undefined;
}

/** Follows a pointer back through address arithmetic, as far as a phi, a select or its origin. */
export function underlyingObject(pointer: Value): Value {
  let object = pointer;
  for (let steps = 0; steps < MAX_STEPS; steps++) {
    const source = derivedFrom(object);
    if (source === undefined) break;
    object = source;
  }
  return object;
}

/** The origins of a pointer through phis and selects too, or `undefined` if there are too many to list. */
export function underlyingObjects(pointer: Value): readonly Value[] | undefined {
  const seen = [underlyingObject(pointer)];
  if (seen[0].kind !== "phi" && seen[0].kind !== "select") return seen;
  const objects: Value[] = [];
  for (let next = 0; next < seen.length; next++) {
    const value = seen[next];
    if (value.kind !== "phi" && value.kind !== "select") {
      if (objects.push(value) > MAX_OBJECTS) return undefined;
      continue;
    }
    if (value.operandCount > MAX_STEPS) return undefined;
    for (let i = value.kind === "phi" ? 0 : 1; i < value.operandCount; i++) {
      const source = underlyingObject(value.operand(i));
      if (!seen.includes(source) && seen.push(source) > MAX_STEPS) return undefined;
    }
  }
  return objects;
}

/** Whether no argument of the function, and nothing that existed before it was called, reaches this object. */
export function isLocalObject(object: Value): boolean {
  if (object.kind === "alloca") return true;
  if (object.kind === "argument") return object.attributes.has("noalias") || object.attributes.has("byval");
  if (!object.isCall()) return false;
  return object.attributes.result.has("noalias") || object.calledFunction?.attributes.result.has("noalias") === true;
}

const NO_KINDS: readonly string[] = [];

/** What `allockind` says of a call: `alloc`, `realloc` or `free`, and `uninitialized`, `zeroed` or `aligned`. */
export function allocatorKinds(call: Value): readonly string[] {
  if (!call.isCall()) return NO_KINDS;
  const kinds = call.attributes.function.get("allockind") ?? call.calledFunction?.attributes.function.get("allockind");
  if (typeof kinds !== "string" || (call.hasAttribute("nobuiltin") && !call.hasAttribute("builtin"))) return NO_KINDS;
  return kinds.replaceAll('"', "").split(",");
}

/** Whether this is the start of an object that differs from every other such object. */
export function isIdentifiedObject(object: Value): boolean {
  return object.kind === "variable" || object.kind === "function" || isLocalObject(object);
}

/** Whether the pointer can only reach objects whose addresses have escaped. */
export function isEscapeSource(object: Value): boolean {
  if (object.kind === "load" || object.kind === "argument" || object.kind === "inttoptr") return true;
  if (object.kind === "extractvalue") return true;
  return object.isCall() && derivedFrom(object) === undefined;
}

/** The size in bytes of the object that begins at `object`, or `Infinity` if it is not known. */
export function objectSize(object: Value, layout: DataLayout): number {
  if (object.kind === "alloca" && object.count.kind === "int" && object.count.small >= 0) {
    return layout.sizeOf(object.allocatedType) * object.count.small;
  }
  if (object.kind === "variable" && object.definiteInitializer !== undefined && isSized(object.valueType)) {
    return layout.sizeOf(object.valueType);
  }
  return Number.POSITIVE_INFINITY;
}

/** Whether a use keeps the pointer to itself, yields a pointer to follow, or lets it escape. */
function classifyUse({ user, index }: Use, isGlobal: boolean): "keeps" | "yields" | "escapes" {
  switch (user.kind) {
    case "load":
      return user.isVolatile ? "escapes" : "keeps";
    case "store":
    case "atomicrmw":
    case "cmpxchg":
      return index === 1 && !user.isVolatile ? "keeps" : "escapes";
    case "getelementptr":
    case "bitcast":
    case "freeze":
    case "phi":
    case "select":
      return "yields";
    // A comparison reveals the address, but grants no access to the object.
    case "icmp":
    case "va_arg":
      return "keeps";
    case "call":
    case "invoke":
      if (user.intrinsic === "assume" || user.intrinsic.startsWith("lifetime.")) return "keeps";
      if (derivedFrom(user) !== undefined) return "yields";
      // In the callee, an argument would alias the global itself.
      if (index >= user.argumentCount || (isGlobal && user.intrinsic === "")) return "escapes";
      return keepsArgument(user, index) ? "keeps" : "escapes";
    default:
      return "escapes";
  }
}

/** Whether the call or its callee gives an argument the attribute. Unlike `argumentAttributes`, it makes no set. */
export function argumentHas(call: Call, index: number, name: string): boolean {
  return (
    call.attributes.parameter(index).has(name) || call.calledFunction?.attributes.parameter(index).has(name) === true
  );
}

function keepsArgument(call: Call, index: number): boolean {
  if (argumentHas(call, index, "byval")) return true;
  if (argumentHas(call, index, "returned")) return false;
  const captures =
    call.attributes.parameter(index).get("captures") ??
    call.calledFunction?.attributes.parameter(index).get("captures");
  return typeof captures === "string" ? !captures.includes("provenance") : argumentHas(call, index, "nocapture");
}

/**
 * Whether a pointer to the object may be stored, returned, turned into an integer or kept by a callee. Only local
 * objects and globals with local linkage can be shown not to escape. `counts` is asked of each instruction that lets it.
 */
export function mayEscape(object: Value, counts?: (user: Instruction) => boolean): boolean {
  const isGlobal = object.isGlobal();
  if (isGlobal ? !object.hasLocalLinkage || object.isUsedInConstant : !isLocalObject(object)) return true;
  let budget = isGlobal ? MAX_GLOBAL_USES : Number.POSITIVE_INFINITY;
  const pointers = [object];
  // A getelementptr has one pointer operand, and so is reached only once.
  let joins: Set<Value> | undefined;
  for (let i = 0; i < pointers.length; i++) {
    for (let use = pointers[i].firstUse; use !== null; use = use.next) {
      const outcome = classifyUse(use, isGlobal);
      const { user } = use;
      if ((outcome === "escapes" && counts?.(user) !== false) || --budget < 0) return true;
      if (outcome !== "yields") continue;
      if (user.kind !== "getelementptr") {
        joins ??= new Set();
        if (joins.has(user)) continue;
        joins.add(user);
      }
      pointers.push(user);
    }
  }
  return false;
}
