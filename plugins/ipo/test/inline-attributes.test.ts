// The rules of the table of requests, as the inliners apply them.
import { loadPlugin, optimize } from "@ordo/driver/node";
import { expect, test } from "vitest";

const plugins = [loadPlugin(new URL("..", import.meta.url))];

/** The caller's attributes after inlining, or `undefined` if the call stays. */
async function inlined(caller, callee) {
  const text = `define void @callee() ${callee} {\nret void\n}\ndefine void @f() ${caller} {\ncall void @callee()\nret void\n}`;
  const fn = (await optimize(text, { plugins, passes: "always-inline,inline" })).getFunction("f");
  if (fn.entry.first.kind === "call") return undefined;
  return [...fn.attributes.function].map(([name, value]) => (value === true ? name : `${name}="${value}"`)).join(" ");
}

test.each([
  ["ssp", "sspstrong", "sspstrong"],
  ["sspreq", "sspstrong", "sspreq"],
  ["sspstrong", "", "sspstrong"],
  ["", "sspstrong", undefined],
  ["", "sspstrong alwaysinline", ""],
  ["", '"probe-stack"="inline-asm"', '"probe-stack"="inline-asm"'],
  ['"stack-probe-size"="8192"', '"stack-probe-size"="1024"', '"stack-probe-size"="1024"'],
  ['"stack-probe-size"="1024"', '"stack-probe-size"="8192"', '"stack-probe-size"="1024"'],
  ["", '"no-builtin-memset" noimplicitfloat', '"no-builtin-memset" noimplicitfloat'],
  ['"no-jump-tables"="false"', '"no-jump-tables"="true"', '"no-jump-tables"="true"'],
  ["", "null_pointer_is_valid", "null_pointer_is_valid"],
  ['"no-nans-fp-math"="true"', '"no-nans-fp-math"="false"', ""],
  ['"min-legal-vector-width"="0"', '"min-legal-vector-width"="256"', '"min-legal-vector-width"="256"'],
  ["mustprogress", "", ""],
  ["mustprogress", "willreturn", "mustprogress"],
  ["strictfp", "alwaysinline", undefined],
  ["", '"denormal-fp-math"="preserve-sign,preserve-sign"', undefined],
  ["", '"denormal-fp-math"="ieee,ieee"', ""],
  ["safestack", "", undefined],
  ["safestack", "alwaysinline", "safestack"],
  ["", "naked alwaysinline", undefined],
  ["", '"instrument-function-entry"="mcount"', undefined],
  ["", '"mine"="1" noredzone', ""],
])("a caller with '%s' and a callee with '%s' give '%s'", async (caller, callee, expected) => {
  expect(await inlined(caller, callee)).toBe(expected);
});
