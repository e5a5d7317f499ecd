// Whether attributes stand where they may, on values of the types that they describe, and beside none that they
// contradict.
import type { AttributeList, AttributeSet, AttributeValue } from "../ir/attributes.ts";
import { fits } from "../ir/operands.ts";
import { holdsFloats, isSized, type Type, types } from "../ir/type.ts";
import type { AttributePlace } from "../requests/request.ts";
import { findRequest } from "../requests/table.ts";

type Problem = string | undefined;

const byName = <T>(...rows: (readonly [string, T])[]): ReadonlyMap<string, T> =>
  new Map(rows.flatMap(([names, row]) => names.split(/\s+/).map((name) => [name, row] as const)));

function isRangeOf({ scalar }: Type, value: AttributeValue): boolean {
  const [type, ...bounds] = `${value}`.split(/[ ,]+/);
  return scalar.kind === "int" && type === `${scalar}` && bounds.every((bound) => fits(BigInt(bound), scalar.bits));
}

const TYPE_RULES = byName<(type: Type, value: AttributeValue) => boolean>(
  ["allocalign", (type) => type.kind === "int"],
  ["noext signext zeroext", (type) => type.kind === "int"],
  ["range", isRangeOf],
  [
    `allocptr byref byval captures dead_on_return dead_on_unwind dereferenceable dereferenceable_or_null elementtype
    inalloca initializes nest noalias nocapture nonnull preallocated readnone readonly sret swifterror writable`,
    (type) => type.kind === "pointer",
  ],
  ["align", (type) => type.scalar.kind === "pointer"],
  ["nofpclass", holdsFloats],
  ["noundef", (type) => type.kind !== "void"],
);

const isPowerOfTwo = (value: AttributeValue): boolean => Number.isInteger(Math.log2(value === true ? 0 : +`${value}`));
const spelled = (pattern: RegExp) => (value: AttributeValue) => pattern.test(value === true ? "" : `${value}`);
const listOf = (word: string) => spelled(RegExp(`^((${word})([\\s,]+|$))+$`));
const QUALITY = "(uninitialized|zeroed|aligned)";
const LOCATION = "(argmem|inaccessiblemem|errnomem|target_mem[01])";
const DENORMAL = "(ieee|preserve-sign|positive-zero|dynamic)";

const VALUE_RULES = byName<readonly [string, (value: AttributeValue) => boolean]>(
  ["align alignstack", ["a power of two", isPowerOfTwo]],
  ["dereferenceable dereferenceable_or_null", ["a number of bytes", (value) => typeof value === "number" && value > 0]],
  [
    "byref byval inalloca preallocated sret",
    ["a type that has a size", (type) => typeof type === "object" && isSized(type)],
  ],
  ["elementtype", ["a type", (type) => typeof type === "object"]],
  ["allocsize", ["one or two different indices of parameters", spelled(/^(\d+)(\s*,\s*(?!\1$)\d+)?$/)]],
  [
    "allockind",
    ["one of alloc, realloc and free", spelled(RegExp(`^"(${QUALITY},)*(alloc|realloc|free)(,${QUALITY})*"$`))],
  ],
  [
    "captures",
    ["parts of a pointer, such as address", listOf("(ret\\s*:\\s*)?(none|address(_is_null)?|(read_)?provenance)")],
  ],
  ["nofpclass", ["classes, such as nan or pinf", listOf("all|[sq]?nan|[np]?(inf|norm|sub|zero)|\\d+")]],
  ["uwtable", ["sync, async or nothing", spelled(/^(a?sync)?$/)]],
  ["range", ["a type and two different bounds", spelled(/^i\d+ +(0 *, *0|(-?\d+) *, *(?!\2$)-?\d+)$/)]],
  ["memory", ["accesses, such as argmem: read", listOf(`(${LOCATION}\\s*:\\s*)?(none|read|write|readwrite)`)]],
  ['"frame-pointer"', ["all, non-leaf, reserved or none", spelled(/^(all|non-leaf(-no-reserve)?|reserved|none)$/)]],
  ['"sign-return-address"', ["all, non-leaf or none", spelled(/^(all|non-leaf|none)$/)]],
  ['"sign-return-address-key"', ["a_key or b_key", spelled(/^[ab]_key$/)]],
  ['"patchable-function-entry" "patchable-function-prefix" "warn-stack-size"', ["a number", spelled(/^\d+$/)]],
  [
    '"denormal-fp-math" "denormal-fp-math-f32"',
    ["one or two modes", spelled(RegExp(`^${DENORMAL}?(,${DENORMAL}?)?$`))],
  ],
  [
    '"less-precise-fpmad" "no-infs-fp-math" "no-jump-tables" "no-nans-fp-math" "no-signed-zeros-fp-math"',
    ["true or false", spelled(/^(true|false)?$/)],
  ],
);

const UNCHECKED_VALUES = new Set(["dead_on_return", "denormal_fpenv", "initializes", "vscale_range"]);

/** A set may have one attribute of each of these groups. */
const EXCLUSIVE = [
  "byref byval inalloca nest preallocated sret",
  "byref byval inalloca inreg nest preallocated",
  "readnone readonly writeonly",
  "readnone readonly writable",
  "inalloca readonly",
  "returned sret",
  "noext signext zeroext",
  "alwaysinline noinline",
  "minsize optdebug optnone",
  "optdebug optnone optsize",
].map((group) => group.split(" "));

/** At most one parameter may have each of these. */
const UNIQUE = ["nest", "returned", "sret", "swiftasync", "swifterror", "swiftself"];

/** Sets are shared by many calls, so each remembers where it was last found right. A function's own has `label`. */
const soundFor = new WeakMap<AttributeSet, { readonly place: AttributePlace; readonly type: Type }>();

function setProblem(set: AttributeSet, place: AttributePlace, type: Type): Problem {
  if (set.size === 0) return undefined;
  const known = soundFor.get(set);
  if (known?.place === place && known.type === type) return undefined;
  for (const [name, value] of set) {
    if (findRequest(name)?.places?.includes(place) === false) return `a ${place} cannot have the attribute ${name}`;
    const [expected, isValid] = VALUE_RULES.get(name) ?? [];
    if (isValid === undefined && value !== true && name[0] !== '"' && !UNCHECKED_VALUES.has(name))
      return `the attribute ${name} takes no value`;
    if (isValid?.(value) === false) return `the attribute ${name} needs ${expected}`;
    if (place !== "function" && TYPE_RULES.get(name)?.(type, value) === false)
      return `a ${place} of type ${type} cannot have the attribute ${name}`;
  }
  for (const group of EXCLUSIVE) {
    const [first, second] = group.filter((name) => set.has(name));
    // On a function, the old spellings of `memory` only narrow each other.
    if (second !== undefined && !(place === "function" && first.startsWith("read")))
      return `the attributes ${first} and ${second} contradict each other`;
  }
  if (set.has("optnone") && !set.has("noinline")) return "the attribute optnone needs noinline beside it";
  soundFor.set(set, { place, type });
  return undefined;
}

/** @internal What is wrong with the attributes of a function or call, given the types of its result and arguments. */
export function attributesProblem(list: AttributeList, result: Type, parameters: readonly Type[]): Problem {
  let problem = setProblem(list.function, "function", types.label) ?? setProblem(list.result, "result", result);
  for (let i = 0; i < list.parameters.length && problem === undefined; i++) {
    const set = list.parameters[i];
    if (set.size === 0) continue;
    if (i >= parameters.length) return `there is no parameter ${i + 1} to have attributes`;
    if (set.has("sret") && i > 1) return "only the first or second parameter can be sret";
    if (set.has("inalloca") && i < parameters.length - 1) return "only the last parameter can be inalloca";
    if (set.has("returned") && parameters[i] !== result) return `a returned parameter must have the type ${result}`;
    const repeated = UNIQUE.find((name) => set.has(name) && list.parameters.findIndex((other) => other.has(name)) < i);
    problem = repeated ? `only one parameter can be ${repeated}` : setProblem(set, "parameter", parameters[i]);
  }
  const sizes = problem === undefined ? list.function.get("allocsize") : undefined;
  const isSize = (index: string): boolean => parameters[Number(index)]?.kind === "int";
  return sizes === undefined || `${sizes}`.split(",").every(isSize)
    ? problem
    : "allocsize must name integer parameters";
}
