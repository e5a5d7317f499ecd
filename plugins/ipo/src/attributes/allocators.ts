// The allocators of C and C++, described by the attributes that other front ends give their own.
import type { AttributeList, Call, IrFunction, Module } from "@ordo/core";

const PLAIN = "alloc,uninitialized";

/** The names, their family, their `allockind`, their `allocsize`, and which parameter is an alignment. */
const ALLOCATORS: readonly (readonly [names: string, family: string, kind: string, size?: string, align?: number])[] = [
  ["malloc", "malloc", PLAIN, "0"],
  ["calloc", "malloc", "alloc,zeroed", "0,1"],
  ["aligned_alloc", "malloc", `${PLAIN},aligned`, "1", 0],
  ["realloc", "malloc", "realloc", "1"],
  ["free", "malloc", "free"],
  ["_Znwm _Znwj _ZnwmRKSt9nothrow_t _ZnwjRKSt9nothrow_t", "_Znwm", PLAIN, "0"],
  ["_Znam _Znaj _ZnamRKSt9nothrow_t _ZnajRKSt9nothrow_t", "_Znam", PLAIN, "0"],
  ["_ZnwmSt11align_val_t _ZnwjSt11align_val_t", "_ZnwmSt11align_val_t", `${PLAIN},aligned`, "0", 1],
  ["_ZdlPv _ZdlPvm _ZdlPvj", "_Znwm", "free"],
  ["_ZdaPv _ZdaPvm _ZdaPvj", "_Znam", "free"],
  ["_ZdlPvSt11align_val_t _ZdlPvmSt11align_val_t _ZdlPvjSt11align_val_t", "_ZnwmSt11align_val_t", "free"],
];

function fits(
  { functionType: { result, parameters } }: IrFunction,
  numbers: readonly number[],
  frees: boolean,
): boolean {
  const arePointers = frees ? result.kind === "void" && parameters[0]?.kind === "pointer" : result.kind === "pointer";
  return arePointers && numbers.every((index) => parameters[index]?.kind === "int");
}

/** Describes the allocators that a module declares. Returns how many functions or calls it marked. */
export function describeAllocators(module: Module): number {
  let count = 0;
  for (const [names, family, kind, size, align] of ALLOCATORS) {
    const numbers = [...(size?.split(",").map(Number) ?? []), ...(align === undefined ? [] : [align])];
    const describe = (list: AttributeList): AttributeList => {
      const own = list.function.with("allockind", `"${kind}"`).with('"alloc-family"', family);
      const described = list.withFunction(size === undefined ? own : own.with("allocsize", size));
      const [index, role] = kind === "free" || kind === "realloc" ? [0, "allocptr"] : [align, "allocalign"];
      return index === undefined ? described : described.withParameter(index, described.parameter(index).with(role));
    };
    for (const name of names.split(" ")) {
      const fn = module.getFunction(name);
      if (fn === undefined || !fits(fn, numbers, kind === "free")) continue;
      // C++ lets only a `new` or `delete` expression be left out, and marks its call, even if the program replaces them.
      const isExpression = (user: Call): boolean =>
        user.calledFunction === fn && user.attributes.function.has("builtin");
      const marked = fn.hasAttribute("nobuiltin")
        ? fn.users.filter((user) => user.isCall()).filter(isExpression)
        : fn.isDeclaration
          ? [fn]
          : [];
      for (const each of marked) each.attributes = describe(each.attributes);
      count += marked.length;
    }
  }
  return count;
}
