// What `disable` may name. A pass or package need not be installed to be left out, so that one configuration serves
// every installation; but a name that is only a slip away from a known one would silently leave nothing out.
import { CompileError } from "@ordo/core";
import { catalogue } from "./catalogue.ts";
import { PASS_FIELDS } from "./check-manifest.ts";
import type { Manifest, Plugin } from "./manifest.ts";
import { isSlipOf, nearestName } from "./spelling.ts";

/** The names of a plugin's passes. Its manifest is not checked, since disabling is the remedy for a wrong one. */
export function passNamesOf({ manifest }: Plugin): string[] {
  return PASS_FIELDS.flatMap((field) => (manifest as Manifest)[field] ?? []).map((entry) => entry?.name);
}

/** Refuses a misspelt name among those to disable. */
export function checkDisabled(names: readonly string[], plugins: readonly Plugin[]): void {
  if (names.length === 0) return;
  const known = [
    ...plugins.flatMap((plugin) => [...passNamesOf(plugin), plugin.name]),
    ...catalogue.flatMap(({ name, passes }) => [...passes, name]),
  ].filter((name) => typeof name === "string");
  for (const name of names.filter((name) => !known.includes(name))) {
    const slips = known.filter((other) => isSlipOf(name, other) || isSlipOf(`@ordo/${name}`, other, 0));
    if (slips.length === 0) continue;
    throw new CompileError(`there is no pass or package named "${name}" to disable`, {
      notes: [`did you mean "${nearestName(name.toLowerCase(), slips) ?? slips[0]}"?`],
    });
  }
}
