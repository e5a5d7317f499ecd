// The contributions of a set of plugins, by name. Making it reads manifests only; `load` imports a module.
import { CompileError } from "@ordo/core";
import { builtIn } from "../builtin/plugin.ts";
import { catalogue } from "./catalogue.ts";
import { checkManifest, PASS_FIELDS, type PassField } from "./check-manifest.ts";
import { checkDisabled, passNamesOf } from "./disabling.ts";
import type { ManifestEntry, PassEntry, Plugin, TargetEntry } from "./manifest.ts";
import { nearestName } from "./spelling.ts";

/** An entry of a manifest, with the plugin that has it. */
export interface Contribution<Entry extends ManifestEntry = ManifestEntry> {
  readonly plugin: Plugin;
  readonly entry: Entry;
}

/** Something to run. `printers` are the `print<NAME>` passes that contributed analyses give. */
export interface PassContribution extends Contribution<PassEntry> {
  readonly field: PassField | "printers";
}

function addOnce<T extends Contribution>(table: Map<string, T>, what: string, contribution: T): void {
  const { plugin, entry } = contribution;
  const rival = table.get(entry.name)?.plugin;
  if (rival !== undefined) {
    throw new CompileError(`both ${rival.name} and ${plugin.name} contribute ${what} named "${entry.name}"`, {
      notes: ['rename one, uninstall one, or list its package under "disable" in ordo.config.json'],
    });
  }
  table.set(entry.name, contribution);
}

/** Whether one of a target's patterns covers the triple. An architecture alone stands for its default triple. */
function serves(patterns: readonly string[], triple: string): boolean {
  return patterns.some((pattern) => {
    const wanted = triple.includes("-") ? pattern : pattern.split("-")[0];
    return new RegExp(`^${wanted.replace(/[^\w*]/g, "\\$&").replaceAll("*", ".*")}$`).test(triple);
  });
}

const camelCase = (name: string): string => name.replace(/\W+(\w?)/g, (_, letter: string) => letter.toUpperCase());

/** The message of anything that was thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** What is installed. */
export class Registry {
  /** In the order that breaks ties in a stage: by package name, then as the manifest lists them. */
  readonly passes: Map<string, PassContribution> = new Map();
  readonly analyses: Map<string, Contribution> = new Map();
  readonly targets: Map<string, Contribution<TargetEntry>> = new Map();
  /** The names of the packages that are disabled, and of their passes. */
  private readonly absentees: ReadonlySet<string>;

  constructor(installed: readonly Plugin[], disabled: readonly string[] = []) {
    checkDisabled(disabled, [...installed, builtIn]);
    const plugins = installed.filter(({ name }) => !disabled.includes(name));
    const absent = installed.filter(({ name }) => disabled.includes(name));
    this.absentees = new Set(absent.flatMap((plugin) => [plugin.name, ...passNamesOf(plugin)]));
    for (const plugin of [...plugins.toSorted((a, b) => Number(a.name > b.name) - Number(a.name < b.name)), builtIn]) {
      const manifest = checkManifest(plugin);
      for (const field of PASS_FIELDS) {
        for (const entry of manifest[field] ?? []) addOnce(this.passes, "a pass", { plugin, entry, field });
      }
      for (const entry of manifest.analyses ?? []) {
        // A plugin may have an analysis of its own under the name of one that is built in.
        if (plugin !== builtIn || !this.analyses.has(entry.name))
          addOnce(this.analyses, "an analysis", { plugin, entry });
      }
      for (const entry of manifest.targets ?? []) addOnce(this.targets, "a target", { plugin, entry });
    }
    for (const { plugin, entry } of this.analyses.values()) {
      const name = `print<${entry.name}>`;
      if (this.passes.has(name)) continue;
      const printer = { name, description: entry.description, uses: [entry.name], level: 0 } as const;
      this.passes.set(name, { plugin, entry: printer, field: "printers" });
    }
  }

  /** Whether a name is missing only because its package is disabled. */
  isDisabled(name: string): boolean {
    return this.absentees.has(name) && !this.passes.has(name);
  }

  /** The pass of that name. If there is none, the error says what to install or what may have been meant. */
  pass(name: string): PassContribution {
    const pass = this.passes.get(name);
    if (pass !== undefined) return pass;
    const owner = catalogue.find(({ passes }) => passes.includes(name));
    if (owner !== undefined) {
      throw new CompileError(`the pass "${name}" is not installed`, {
        notes: [`${owner.name} has it; install that with: npm install ${owner.name}`],
      });
    }
    const namesake = catalogue.find((plugin) => plugin.name === `@ordo/${name}`);
    const nearest = nearestName(name, [...this.passes.keys(), ...catalogue.flatMap(({ passes }) => passes)]);
    let hint = nearest ? `did you mean "${nearest}"?` : "`ordo plugins` lists the installed passes";
    if (namesake)
      hint = `it is a package (npm install ${namesake.name}), whose passes are: ${namesake.passes.join(", ")}`;
    throw new CompileError(`there is no pass named "${name}"`, { notes: [hint] });
  }

  /** The target that serves a triple, if one is installed. */
  findTarget(triple: string): Contribution<TargetEntry> | undefined {
    return [...this.targets.values()].find(({ entry }) => serves(entry.triples, triple));
  }

  /** The error for a triple that no installed target serves. */
  missingTarget(triple: string): CompileError {
    const owner = catalogue.find(({ triples }) => serves(triples, triple));
    const installed = [...this.targets.values()].map(({ entry }) => entry.triples[0]);
    const notes = [
      ...(owner ? [`${owner.name} has one; install that with: npm install ${owner.name}`] : []),
      ...(installed.length > 0 ? [`the installed targets serve: ${installed.join(", ")}`] : []),
    ];
    return new CompileError(triple ? `no target for ${triple} is installed` : "no target is installed", { notes });
  }

  /** Imports what a contribution names. */
  async load({ plugin, entry }: Contribution): Promise<unknown> {
    const { module = "./dist/index.js" } = entry;
    let exports: Record<string, unknown>;
    try {
      exports = (await plugin.load(module)) as Record<string, unknown>;
    } catch (cause) {
      if (cause instanceof CompileError) throw cause;
      throw new CompileError(`cannot load ${module} of ${plugin.name}: ${messageOf(cause)}`, {
        notes: [`build or reinstall the package, or leave it out with --disable=${plugin.name}`],
        cause,
      });
    }
    const name = entry.export ?? camelCase(entry.name);
    const value = exports[name] ?? (entry.export === undefined ? exports.default : undefined);
    if (value !== undefined) return value;
    throw new CompileError(`${module} of ${plugin.name} does not export ${name}, which "${entry.name}" needs`, {
      notes: [`its exports are: ${Object.keys(exports).join(", ") || "none"}; the manifest's "export" field picks one`],
    });
  }
}
