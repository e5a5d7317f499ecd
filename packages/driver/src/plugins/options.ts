// The options of passes: checking values against their entries, and converting the text of a command line.
import { CompileError } from "@ordo/core";
import type { OptionEntry, OptionValue, PassEntry } from "./manifest.ts";
import { nearestName } from "./spelling.ts";

const BOOLEANS = new Map([
  ["true", true],
  ["1", true],
  ["false", false],
  ["0", false],
]);

function convert(option: OptionEntry, value: OptionValue): OptionValue | undefined {
  if (typeof value !== "string" || option.type === "string") return value;
  if (option.type === "boolean") return BOOLEANS.get(value);
  return value.trim() === "" ? undefined : Number(value);
}

/** Whether an option may have the value. */
export function isAllowed(option: OptionEntry, value: OptionValue | undefined): value is OptionValue {
  if (option.type === "boolean") return typeof value === "boolean";
  if (option.type === "string") return typeof value === "string" && (option.values?.includes(value) ?? true);
  if (typeof value !== "number" || (option.type === "integer" && !Number.isInteger(value))) return false;
  return value >= (option.minimum ?? -Infinity) && value <= (option.maximum ?? Infinity);
}

/** The values that an option takes, in words. */
export function describeValues({ type, values, minimum, maximum }: OptionEntry): string {
  if (type === "boolean") return "true or false";
  if (type === "string") return values ? `one of ${values.join(", ")}` : "a string";
  const bounds = `${minimum === undefined ? "" : ` from ${minimum}`}${maximum === undefined ? "" : ` up to ${maximum}`}`;
  return `${type === "integer" ? "an integer" : "a number"}${bounds}`;
}

/** The typed value for an option of a pass that `owner` contributes. */
export function optionValue(pass: PassEntry, owner: string, name: string, given: OptionValue): OptionValue {
  const { options = {} } = pass;
  if (!Object.hasOwn(options, name)) {
    const names = Object.keys(options);
    const nearest = nearestName(name, names);
    const known = names.length === 0 ? "it takes no options" : `its options are: ${names.join(", ")}`;
    throw new CompileError(`the pass ${pass.name} of ${owner} has no option "${name}"`, {
      notes: nearest ? [`did you mean "${nearest}"?`, known] : [known],
    });
  }
  const value = convert(options[name], given);
  if (isAllowed(options[name], value)) return value;
  const wanted = describeValues(options[name]);
  throw new CompileError(`the option ${pass.name}.${name} of ${owner} must be ${wanted}, not ${JSON.stringify(given)}`);
}
