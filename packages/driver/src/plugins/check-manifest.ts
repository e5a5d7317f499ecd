// What makes a manifest wrong: its shape, which the schema describes, and the few things that a schema cannot say.
import { CompileError, DAG_STAGES, IR_STAGES, MACHINE_STAGES } from "@ordo/core";
import schema from "../schemas/manifest.schema.json" with { type: "json" };
import { findProblem } from "../schemas/validate.ts";
import type { Manifest, PassEntry, Placement, Plugin } from "./manifest.ts";
import { describeValues, isAllowed } from "./options.ts";

/** The fields of a manifest that list things to run. */
export const PASS_FIELDS = ["passes", "rules", "dagPasses", "machinePasses"] as const;

/** One of them. */
export type PassField = (typeof PASS_FIELDS)[number];

const STAGES_OF: Readonly<Record<PassField, readonly string[]>> = {
  passes: IR_STAGES,
  rules: [...IR_STAGES, ...DAG_STAGES],
  dagPasses: DAG_STAGES,
  machinePasses: MACHINE_STAGES,
};

/** Each stage of a pass, with the pass's own ordering wherever the stage states none. */
export function placementsOf({ stages = [], level, before, after, revisit }: PassEntry): Placement[] {
  return stages.map((place) => ({
    level,
    before,
    after,
    revisit,
    ...(typeof place === "string" ? { stage: place } : place),
  }));
}

function passProblem(pass: PassEntry, field: PassField): string | undefined {
  for (const [name, option] of Object.entries(pass.options ?? {})) {
    if (!isAllowed(option, option.default))
      return `the default of ${pass.name}.${name} must be ${describeValues(option)}`;
  }
  for (const { stage, options = {} } of placementsOf(pass)) {
    if (!STAGES_OF[field].includes(stage)) {
      return `${pass.name} cannot run in "${stage}"; the stages for ${field} are: ${STAGES_OF[field].join(", ")}`;
    }
    for (const [name, value] of Object.entries(options)) {
      const option = pass.options?.[name];
      if (option === undefined) return `"${stage}" sets ${pass.name}.${name}, which is not among its options`;
      if (!isAllowed(option, value)) return `${pass.name}.${name} in "${stage}" must be ${describeValues(option)}`;
    }
  }
  return undefined;
}

/** A process that compiles many times is handed the same manifests each time. */
const sound = new WeakSet<object>();

/** The manifest of a plugin. It throws if that is wrong. */
export function checkManifest(plugin: Plugin): Manifest {
  const manifest = plugin.manifest as Manifest;
  if (sound.has(manifest)) return manifest;
  let problem = findProblem(manifest, schema, "ordo");
  for (const field of problem ? [] : PASS_FIELDS) {
    for (const pass of manifest[field] ?? []) problem ??= passProblem(pass, field);
  }
  if (problem === undefined) {
    sound.add(manifest);
    return manifest;
  }
  throw new CompileError(`the manifest of ${plugin.name} is wrong: ${problem}`, {
    notes: [
      'correct the "ordo" field of its package.json, which @ordo/driver/manifest.schema.json describes, or uninstall it',
    ],
  });
}
