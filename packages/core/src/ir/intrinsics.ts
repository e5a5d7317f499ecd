// Intrinsics are functions whose names begin with `llvm.`. Their behaviour is fixed by their name, so the attributes
// that describe it come from the table here when a declaration does not spell them.
import { CompileError } from "../diagnostics.ts";
import { AttributeList, AttributeSet } from "./attributes.ts";
import { overloadsOf, signatureOf } from "./intrinsic-signatures.ts";
import type { FunctionType, Type } from "./type.ts";

const TYPE_SUFFIX = /\.(?:[vap]\d+|i\d+$|i\d+\.|b?f\d+|s_|sl_)/;

/** @internal `memcpy` for `llvm.memcpy.p0.p0.i64`, and the empty string for a name that is no intrinsic's. */
export function intrinsicOf(name: string): string {
  if (!name.startsWith("llvm.")) return "";
  const end = name.startsWith("llvm.x86.") ? -1 : name.search(TYPE_SUFFIX);
  const base = name.slice(5, end < 0 ? undefined : end);
  // A property key is interned, so comparing it with a literal compares two pointers.
  return Object.keys({ [base]: 0 })[0];
}

/**
 * The name that a function of this type must have: an intrinsic's ends in the types that it is overloaded on, whatever
 * suffix it is given. Any other name stays as it is.
 * @throws A `CompileError` if the intrinsic cannot have the type.
 */
export function nameWithOverloads(name: string, type: FunctionType): string {
  const intrinsic = intrinsicOf(name);
  const signature = signatureOf(intrinsic, type.parameters.length);
  if (signature === undefined) return name;
  const overloads = overloadsOf(intrinsic, type);
  if (overloads === undefined) throw new CompileError(`@${name} cannot have the type ${type}: expected ${signature}`);
  return ["llvm", intrinsic, ...overloads.map(mangleType)].join(".");
}

/** @internal How a type is spelled in the name of an overloaded intrinsic. */
export function mangleType(type: Type): string {
  switch (type.kind) {
    case "float":
      return type.format === "bfloat" ? "bf16" : `f${type.bits}`;
    case "pointer":
      return `p${type.addressSpace}`;
    case "vector":
      return `v${type.length}${mangleType(type.element)}`;
    case "array":
      return `a${type.length}${mangleType(type.element)}`;
    case "struct":
      return type.name === undefined ? `sl_${type.fields.map(mangleType).join("")}s` : `s_${type.name}s`;
    default:
      return `${type}`;
  }
}

const SPECULATABLE = new RegExp(
  "^([su](add|sub|mul)\\.with\\.overflow|[su](add|sub|shl)\\.sat|[su](min|max|cmp)|abs|fsh[lr]|bswap|bitreverse|" +
    "ctpop|ctlz|cttz|fabs|copysign|sqrt|fma|fmuladd|floor|ceil|trunc|l{0,2}rint|nearbyint|l{0,2}round|roundeven|" +
    "(min|max)(num|imum|imumnum)|a?(sin|cos|tan)|atan2|(sin|cos|tan)h|sincos|powi?|(exp|log)(2|10)?|ldexp|frexp|modf|" +
    "fpto[su]i\\.sat|is\\.fpclass|canonicalize|vector\\.reduce\\..*|ptrmask|objectsize|threadlocal\\.address)$",
);

interface Behaviour {
  readonly memory?: string;
  readonly own?: readonly string[];
  /** For each pointer parameter that is not captured, how it is accessed. */
  readonly pointers?: readonly (string | true)[];
}

const COPY: Behaviour = { memory: "argmem: readwrite", pointers: ["writeonly", "readonly"] };
const FILL: Behaviour = { memory: "argmem: write", pointers: ["writeonly"] };
const LIFETIME: Behaviour = { memory: "argmem: readwrite", pointers: [true] };
const NO_MEMORY: Behaviour = { memory: "none" };
const MARKER: Behaviour = { memory: "inaccessiblemem: readwrite" };

const BEHAVIOURS = new Map<string, Behaviour>([
  ["memcpy", COPY],
  ["memcpy.inline", COPY],
  ["memmove", COPY],
  ["memset", FILL],
  ["memset.inline", FILL],
  ["lifetime.start", LIFETIME],
  ["lifetime.end", LIFETIME],
  ["assume", { memory: "inaccessiblemem: write" }],
  ["experimental.noalias.scope.decl", MARKER],
  ["sideeffect", MARKER],
  ["expect", NO_MEMORY],
  ["expect.with.probability", NO_MEMORY],
  ["is.constant", NO_MEMORY],
  ["donothing", NO_MEMORY],
  ["eh.typeid.for", NO_MEMORY],
  ["stacksave", {}],
  ["stackrestore", {}],
  ["va_start", {}],
  ["va_copy", {}],
  ["va_end", {}],
  ["trap", { own: ["cold", "noreturn", "nounwind"] }],
  ["ubsantrap", { own: ["cold", "noreturn", "nounwind"] }],
]);

const WELL_BEHAVED = ["nocallback", "nofree", "nosync", "nounwind", "willreturn"];

/** @internal The attributes that an intrinsic has by its name, or `undefined` if it is not in the table. */
export function impliedAttributes(intrinsic: string): AttributeList | undefined {
  const behaviour: Behaviour | undefined = SPECULATABLE.test(intrinsic)
    ? { memory: "none", own: [...WELL_BEHAVED, "speculatable"] }
    : BEHAVIOURS.get(intrinsic);
  if (behaviour === undefined) return undefined;
  const own = new AttributeSet(behaviour.own ?? WELL_BEHAVED);
  const parameters = (behaviour.pointers ?? []).map(
    (access) => new AttributeSet([...(access === true ? [] : [access]), ["captures", "none"]]),
  );
  return new AttributeList(behaviour.memory ? own.with("memory", behaviour.memory) : own, undefined, parameters);
}
