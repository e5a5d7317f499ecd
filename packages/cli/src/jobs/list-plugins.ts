// `ordo plugins`: what is installed, read from the manifests alone.
import { checkManifest, type Manifest, type PassEntry, type Plugin, type TargetEntry } from "@ordo/driver";
import { twoColumns } from "../help.ts";

const KINDS = {
  passes: "pass",
  rules: "rules",
  analyses: "analysis",
  dagPasses: "DAG pass",
  machinePasses: "machine pass",
  targets: "target",
} as const satisfies Partial<Record<keyof Manifest, string>>;

type Entry = PassEntry & Partial<TargetEntry>;

function contributionsOf(plugin: Plugin): (Entry & { kind: string })[] {
  const manifest = checkManifest(plugin);
  return Object.entries(KINDS).flatMap(([field, kind]) =>
    (manifest[field as keyof typeof KINDS] ?? []).map((entry) => ({ kind, ...entry })),
  );
}

function describe(plugin: Plugin): string {
  const rows = contributionsOf(plugin).flatMap(({ kind, name, description, options = {} }) => [
    [`${kind} ${name}`, description] as const,
    ...Object.entries(options).map(([key, option]) => {
      const values = option.values ? ` (${option.values.join(", ")})` : "";
      return [`  ${name}.${key}=${option.default}`, `${option.description ?? ""}${values}`] as const;
    }),
  ]);
  return `${[plugin.name, plugin.version].join(" ").trim()}\n${twoColumns(rows)}`;
}

/** The listing of these plugins. */
export function listPlugins(installed: readonly Plugin[], asJson: boolean): string {
  const plugins = installed.toSorted((a, b) => (a.name < b.name ? -1 : 1));
  if (!asJson) {
    return plugins.map(describe).join("\n") || "No plugin is installed. @ordo/toolchain brings all of Ordo's own.\n";
  }
  const listed = plugins.map((plugin) => ({
    name: plugin.name,
    version: plugin.version ?? null,
    contributions: contributionsOf(plugin),
  }));
  return `${JSON.stringify(listed, undefined, 2)}\n`;
}
