// The rules of globals, apart from the bodies of functions, and of the module's flags.
import { type Constant, constantParts, type ExpressionConstant, isZero } from "../ir/constant.ts";
import type { IrFunction } from "../ir/function.ts";
import { type Global, type GlobalAlias, type GlobalVariable, LINKAGES } from "../ir/global.ts";
import type { Module } from "../ir/module.ts";
import { isSized, type Type, types } from "../ir/type.ts";
import { attributesProblem } from "./attributes.ts";

type Problem = string | undefined;

/** @internal A global that a constant mentions, and that is not in the module. */
export function findErasedGlobal(root: Constant, module: Module): Global | undefined {
  if (root.isGlobal()) return module.contains(root) ? undefined : root;
  for (const part of constantParts(root)) {
    const erased = findErasedGlobal(part, module);
    if (erased) return erased;
  }
  return undefined;
}

function mentionProblem(contents: Constant | undefined, module: Module): Problem {
  const erased = contents && findErasedGlobal(contents, module);
  return erased && `mentions @${erased.name}, which is not in the module`;
}

const WITHOUT_VARIADIC_CALLS = new Set(["coldcc", "fastcc", "intel_ocl_bicc"]);
const isForIntrinsics = ({ kind }: Type): boolean => kind === "token" || kind === "metadata";

function intrinsicProblem(fn: IrFunction): Problem {
  if (!fn.isDeclaration) return "cannot be defined: names that begin with llvm. are reserved";
  let isTaken = fn.isUsedInConstant;
  for (let use = fn.firstUse; use !== null; use = use.next) {
    const { user, index } = use;
    isTaken ||= !user.isCall() || index < user.argumentCount;
  }
  return isTaken ? "is an intrinsic, which has no address" : undefined;
}

function functionProblem(fn: IrFunction): Problem {
  const { linkage, attributes, callingConvention } = fn;
  const { result, parameters, isVariadic } = fn.functionType;
  const problem = attributesProblem(attributes, result, parameters);
  if (problem !== undefined) return `has wrong attributes: ${problem}`;
  if (fn.intrinsic !== "") return intrinsicProblem(fn);
  if (linkage === "common" || linkage === "appending") return `is a function, so it cannot be ${linkage}`;
  if (isForIntrinsics(result) || parameters.some(isForIntrinsics))
    return "is no intrinsic, so it cannot take or return a token or metadata";
  if (isVariadic && WITHOUT_VARIADIC_CALLS.has(callingConvention))
    return `is ${callingConvention}, so it cannot be variadic`;
  if (fn.isDeclaration && fn.personality !== undefined) return "is only declared, so it cannot have a personality";
  if (fn.hasAttribute("builtin")) return "cannot be builtin: only a call can";
  if (fn.hasAttribute("jumptable") && fn.unnamedAddress !== "unnamed_addr")
    return "must be unnamed_addr to be jumptable";
  if (fn.hasAttribute("naked") && fn.arguments.some((argument) => argument.hasUses))
    return "is naked, so it cannot use its arguments";
  for (const set of attributes.parameters) {
    if (set.has("sret") && result !== types.void) return "has an sret parameter, so it must return void";
    if (set.has("immarg") || set.has("elementtype")) return "is no intrinsic, so it cannot have immarg or elementtype";
  }
  return !fn.isDeclaration && fn.entry.isAddressTaken ? "has an entry block whose address is taken" : undefined;
}

/** The variables that LLVM reads, each with a test of its elements. */
const isConstructor = (type: Type): boolean =>
  type.kind === "struct" &&
  type.fields.length === 3 &&
  type.fields[0] === types.i32 &&
  type.fields.slice(1).every(isAddress);
const isAddress = (type: Type): boolean => type.kind === "pointer";
const SPECIAL_ARRAYS = new Map([
  ["llvm.global_ctors", ["{ i32, ptr, ptr }", isConstructor] as const],
  ["llvm.global_dtors", ["{ i32, ptr, ptr }", isConstructor] as const],
  ["llvm.used", ["ptr", isAddress] as const],
  ["llvm.compiler.used", ["ptr", isAddress] as const],
]);

function variableProblem(variable: GlobalVariable): Problem {
  const { linkage, valueType, initializer } = variable;
  if (!isSized(valueType) && (initializer !== undefined || (valueType.kind !== "struct" && valueType.kind !== "array")))
    return `has the type ${valueType}, which has no size`;
  if (initializer?.isConstant() === false) return "must start as a constant";
  if (linkage === "appending" && valueType.kind !== "array") return "is appending, so it must be an array";
  if (linkage === "common" && (!isZero(initializer!) || variable.isReadOnly || variable.comdat !== undefined))
    return "is common, so it must start as zeros, be writable and have no comdat";
  const [element, isElement] = SPECIAL_ARRAYS.get(variable.name) ?? [];
  if (
    initializer &&
    isElement &&
    !(linkage === "appending" && valueType.kind === "array" && isElement(valueType.element))
  )
    return `must be an appending array of ${element}`;
  return mentionProblem(initializer, variable.module);
}

function aliasProblem(alias: GlobalAlias): Problem {
  if (alias.linkage === "common" || alias.linkage === "appending")
    return `is an ${alias.kind}, so it cannot be ${alias.linkage}`;
  const chain = new Set<Constant>([alias]);
  let link = alias.target;
  for (
    ;
    link.kind === "alias" || link.kind === "expression";
    link = link.kind === "alias" ? link.target : (link as ExpressionConstant).operands[0]
  ) {
    if (chain.has(link)) return "is an alias of itself";
    if (link.kind === "alias" && link.isInterposable && alias.kind === "alias")
      return `stands for @${link.name}, an alias that the linker may replace`;
    chain.add(link);
  }
  if (alias.kind === "ifunc" && (link.kind !== "function" || link.functionType.result.kind !== "pointer"))
    return "needs a resolver: a function that returns a pointer";
  if (!link.isGlobal() && alias.target.kind !== "expression") return "must stand for a global";
  if (link.isGlobal() && link.isDeclaration) return `stands for @${link.name}, which is only declared`;
  if (
    alias.kind === "alias" &&
    link.isGlobal() &&
    (link.linkage === "available_externally") !== (alias.linkage === "available_externally")
  )
    return `must be available_externally exactly if @${link.name} is`;
  return mentionProblem(alias.target, alias.module);
}

/** @internal What is wrong with a global, in words that follow its name. */
export function globalProblem(global: Global): Problem {
  const { linkage, isDeclaration } = global;
  if (!LINKAGES.includes(linkage)) return `has the linkage ${linkage}, which is none of ${LINKAGES.join(", ")}`;
  if (isDeclaration && linkage !== "external" && linkage !== "extern_weak")
    return `has ${linkage} linkage but no definition`;
  if (!isDeclaration && linkage === "extern_weak") return "is defined, so it cannot be extern_weak";
  if (global.hasLocalLinkage && global.visibility !== "default")
    return `is ${linkage}, so it cannot be ${global.visibility}`;
  if (global.dllStorage !== "" && global.hasLocalLinkage) return `is ${linkage}, so it cannot be ${global.dllStorage}`;
  if (global.dllStorage !== "" && global.visibility === "hidden")
    return `is hidden, so it cannot be ${global.dllStorage}`;
  if (global.dllStorage === "dllimport" && !isDeclaration && linkage !== "available_externally")
    return "is defined here, so it cannot be dllimport";
  if (global.comdat !== undefined && (isDeclaration || linkage === "available_externally"))
    return "is defined elsewhere, so it cannot be in a comdat";
  const associated = global.getMetadata("associated")?.operands;
  if (
    associated !== undefined &&
    (associated.length !== 1 ||
      associated[0] === global ||
      (associated[0] as Constant | null)?.type?.kind !== "pointer")
  )
    return "must be !associated with one other global";
  if (global.kind === "function") return functionProblem(global);
  return global.kind === "variable" ? variableProblem(global) : aliasProblem(global);
}

const REQUIREMENT = 3;
/** A requirement, and the two behaviours that append lists. */
const WITH_NODE = [REQUIREMENT, 5, 6];
/** This behaviour takes the greatest of several numbers, and the next one the least. */
const GREATEST = 7;

/** What is wrong with `!llvm.module.flags`, if anything. */
export function moduleFlagsProblem(module: Module): Problem {
  const names = new Set<string>();
  for (const flag of module.namedMetadata.get("llvm.module.flags") ?? []) {
    const [behaviour, name] = [flag.number(0) ?? 0, flag.get(1)];
    if (flag.operands.length !== 3 || behaviour < 1 || behaviour > 8 || typeof name !== "string")
      return "a module flag must have a behaviour from 1 to 8, a name and a value";
    if (behaviour >= GREATEST && flag.number(2) === undefined) return `the module flag "${name}" needs a number`;
    if (WITH_NODE.includes(behaviour) && flag.node(2) === undefined) return `the module flag "${name}" needs a node`;
    if (behaviour === REQUIREMENT) continue;
    if (names.has(name)) return `the module has two flags named "${name}"`;
    names.add(name);
  }
  return undefined;
}
