// What the C standard promises about its functions, as attributes on their declarations.
import { defineModulePass, type IrFunction, MemoryEffect, type ModulePass, type Type } from "@ordo/core";
import { describeAllocators } from "./allocators.ts";

const { ReadArguments, Arguments, Inaccessible, Read, Any } = MemoryEffect;
/** The allocator's own state. As in LLVM, a failed allocation's write of `errno` is not modelled. */
const ALLOCATES = Inaccessible;

/**
 * The names, their signature, and the memory that they touch. A signature lists the result and then the parameters:
 * `n` is a number or nothing, `p` any pointer, `a` a fresh one, `k` one that is not kept, and `r` one that is only read.
 */
const LIBRARY: readonly (readonly [names: string, signature: string, effects: number])[] = [
  ["strlen", "nr", ReadArguments],
  ["strnlen", "nrn", ReadArguments],
  ["strcmp strspn strcspn", "nrr", ReadArguments],
  ["strncmp memcmp bcmp", "nrrn", ReadArguments],
  ["strchr strrchr", "ppn", ReadArguments],
  ["memchr memrchr", "ppnn", ReadArguments],
  ["strstr strpbrk", "ppr", ReadArguments],
  ["strcpy strcat stpcpy", "ppr", Arguments],
  ["strncpy strncat memcpy memmove", "pprn", Arguments],
  ["memset", "ppnn", Arguments],
  ["strcasecmp strcoll", "nrr", Read],
  ["strncasecmp", "nrrn", Read],
  ["malloc", "an", ALLOCATES],
  ["calloc aligned_alloc", "ann", ALLOCATES],
  ["realloc", "akn", ALLOCATES | Arguments],
  ["strdup", "ar", ALLOCATES | ReadArguments],
  ["free", "nk", ALLOCATES | Arguments],
  ["puts printf", "nr", Any],
  ["fputs", "nrk", Any],
  ["fprintf sprintf", "nkr", Any],
  ["snprintf", "nknr", Any],
  ["fwrite", "nrnnk", Any],
  ["fread", "nknnk", Any],
];

/** The functions of `<math.h>` that take and return only numbers, and may set `errno`. Each also has an `f` and an `l` form. */
const MATHEMATICS = `acos acosh asin asinh atan atan2 atanh cbrt cos cosh erf erfc exp exp10 exp2 expm1 fdim fmod hypot ldexp log
  log10 log1p log2 logb pow remainder scalbn sin sinh sqrt tan tanh tgamma`;

const isLibrarys = (fn: IrFunction | undefined): fn is IrFunction =>
  fn?.isDeclaration === true &&
  !fn.hasAttribute("nobuiltin") &&
  !fn.users.some((user) => user.isCall() && user.hasAttribute("nobuiltin"));

function describeMathematics(fn: IrFunction): boolean {
  const { result, parameters, isVariadic } = fn.functionType;
  const own = fn.attributes.function;
  if (isVariadic || result.kind !== "float" || parameters[0] !== result || own.memoryEffects !== Any) return false;
  // With `strictfp` a call also reads the rounding mode and raises flags, so it keeps its place.
  if (
    parameters.some(({ kind }) => kind === "pointer") ||
    fn.users.some((user) => user.function.hasAttribute("strictfp"))
  )
    return false;
  fn.attributes = fn.attributes.withFunction(own.with("memory", "errnomem: write").with("nounwind").with("willreturn"));
  return true;
}

function fits(type: Type, letter: string): boolean {
  return (type.kind === "pointer") === (letter !== "n");
}

function describe(fn: IrFunction, signature: string, effects: number): boolean {
  const { result, parameters } = fn.functionType;
  if (
    parameters.length !== signature.length - 1 ||
    ![result, ...parameters].every((type, i) => fits(type, signature[i]))
  )
    return false;
  let own = fn.attributes.function.withMemoryEffects(fn.attributes.function.memoryEffects & effects);
  // Input and output may block for ever, or be cancelled by an exception.
  if (effects !== Any) own = own.with("nounwind").with("willreturn");
  let attributes = fn.attributes.withFunction(own);
  if (signature[0] === "a") attributes = attributes.withResult(attributes.result.with("noalias"));
  [...signature.slice(1)].forEach((letter, index) => {
    let set = attributes.parameter(index);
    if (letter === "k" || letter === "r") set = set.with("captures", "none");
    attributes = attributes.withParameter(
      index,
      letter === "r" && !set.has("readnone") && !set.has("writeonly") ? set.with("readonly") : set,
    );
  });
  fn.attributes = attributes;
  return true;
}

/** Gives the declarations of known library functions their attributes. */
export const inferattrs: ModulePass = defineModulePass((module, context) => {
  for (const [names, signature, effects] of LIBRARY) {
    for (const name of names.split(" ")) {
      const fn = module.getFunction(name);
      if (isLibrarys(fn) && describe(fn, signature, effects)) context.count("functions");
    }
  }
  for (const name of MATHEMATICS.split(/\s+/).flatMap((stem) => [stem, `${stem}f`, `${stem}l`])) {
    const fn = module.getFunction(name);
    if (isLibrarys(fn) && describeMathematics(fn)) context.count("functions");
  }
  const allocators = describeAllocators(module);
  if (allocators > 0) context.count("allocators", allocators);
});
