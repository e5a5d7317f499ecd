// A request is anything in a module, besides its instructions, that LLVM acts on: an attribute, a module flag, a
// calling convention. Each has a row that says who honours it and what inlining does with it. What nobody honours is
// refused by name, and never ignored.

/** Where a request stands in the IR, as messages call it. */
export type RequestKind =
  | "attribute"
  | "target feature"
  | "module flag"
  | "calling convention"
  | "metadata"
  | "operand bundle"
  | "collector"
  | "property"
  | "environment";

/**
 * Who honours a request.
 *
 * - `hint`: nobody has to, as the program is right without it.
 * - `passes`: the passes on IR, which every target has.
 * - `every target`: it is part of what any back end must do.
 * - `plugin`: a pass that carries it out and removes it. It is refused if it is still there after the passes.
 * - `some targets`: those that list it in `Target.honours`. The others refuse it.
 * - `detail`: it adjusts another request, and whoever honours that one heeds it.
 */
export type RequestEffect = "hint" | "passes" | "every target" | "plugin" | "some targets" | "detail";

/**
 * What inlining does with an attribute of the callee. Without a rule, the caller's own holds for the inlined code.
 *
 * - `must match`: functions that differ in it are not inlined into each other.
 * - `should match`: the same, unless `alwaysinline` demands it.
 * - `stronger wins`: the caller takes it over. Of two limits, the lower is the stronger.
 * - `weaker wins`: the caller keeps it only if the callee has it too. Of two limits, the higher is the weaker.
 * - `protector`: a protected caller takes the stronger level. An unprotected one stays so, and takes a protected
 *   callee only if `alwaysinline` demands it.
 * - `ask the target`: the target says whether the caller's processor can run the callee.
 * - `blocks`: the callee is never inlined.
 */
export type InliningRule =
  "must match" | "should match" | "stronger wins" | "weaker wins" | "protector" | "ask the target" | "blocks";

/** Where an attribute may stand. */
export type AttributePlace = "function" | "parameter" | "result";

/** One row of the table of requests. */
export interface Request {
  /**
   * As the IR spells it: `naked`, `"probe-stack"`, `+soft-float`, `!"Code Model"` for a module flag, `coldcc`,
   * `!associated`, `["kcfi"]` for a bundle, or `gc "shadow-stack"`. A `*` stands for any text.
   */
  readonly name: string;
  readonly kind: RequestKind;
  readonly effect: RequestEffect;
  readonly inlining?: InliningRule;
  /** The clang flag or the C attribute that makes it. */
  readonly origin?: string;
  /** The values with which it asks for nothing. */
  readonly neutralValues?: readonly string[];
  /** A global that LLVM's own pass adds as it carries the request out, which leaves nothing to do. */
  readonly doneMark?: string;
  /** Whether an attribute of a function changes what its callers must do. */
  readonly bindsCallers?: boolean;
  /** For a `plugin` request, the package that honours it. */
  readonly plugin?: string;
  /** For an attribute without quotes. */
  readonly places?: readonly AttributePlace[];
}

/** @internal Rows that differ only in their names, which white space outside quotes parts. */
export function rows(
  kind: RequestKind,
  effect: RequestEffect,
  names: string,
  rest: Omit<Request, "name" | "kind" | "effect"> = {},
): Request[] {
  return names.match(/(?:gc )?(?:"[^"]*"|[^\s"])+/g)!.map((name) => ({ name, kind, effect, ...rest }));
}
