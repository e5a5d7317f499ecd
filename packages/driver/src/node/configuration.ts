// `ordo.config.json`.
import { dirname, join, resolve } from "node:path";
import { CompileError } from "@ordo/core";
import type { OptionValue } from "../plugins/manifest.ts";
import schema from "../schemas/config.schema.json" with { type: "json" };
import { findProblem } from "../schemas/validate.ts";
import { findUpwards, readJson } from "./packages.ts";

const CONFIG_FILE = "ordo.config.json";

/** The contents of `ordo.config.json`, with its paths made absolute. */
export interface Configuration {
  readonly load?: readonly string[];
  readonly enable?: readonly string[];
  readonly disable?: readonly string[];
  readonly options?: Readonly<Record<string, Readonly<Record<string, OptionValue>>>>;
  readonly clang?: string;
}

/** The nearest `package.json` and `ordo.config.json` at or above an absolute folder. */
export function findProjectFiles(start: string): { manifest?: string; configuration?: string } {
  const [manifest, configuration] = ["package.json", CONFIG_FILE].map((name) => {
    const folder = findUpwards(start, name);
    return folder === undefined ? undefined : join(folder, name);
  });
  return { manifest, configuration };
}

/** The configuration that applies in an absolute folder. */
export function readConfiguration(start: string): Configuration {
  const file = findProjectFiles(start).configuration;
  if (file === undefined) return {};
  const configuration: Configuration = readJson(file);
  const problem = findProblem(configuration, schema, "configuration");
  if (problem) {
    throw new CompileError(`${file} is wrong: ${problem}`, { notes: ["@ordo/driver/config.schema.json describes it"] });
  }
  const { load, clang } = configuration;
  return {
    ...configuration,
    load: load?.map((path) => resolve(dirname(file), path)),
    clang: clang !== undefined && /[/\\]/.test(clang) ? resolve(dirname(file), clang) : clang,
  };
}
