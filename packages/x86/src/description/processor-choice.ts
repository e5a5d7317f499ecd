// `-march`, `-mcpu` and `-mattr`. They become attributes of each function, so that from then on there is one way to ask
// for a processor, and printed IR says what it was optimized for.
import { CompileError, type Module, type ProcessorChoice } from "@ordo/core";
import { FEATURES, featuresOfProcessor, isNamedFeature } from "./features.ts";

/** The features that Linux lists under other names. */
// biome-ignore format: one family a line
const LINUX_NAMES: Readonly<Record<string, string>> = {
  sse3: "pni", "sse4.1": "sse4_1", "sse4.2": "sse4_2", crc32: "sse4_2",
  lzcnt: "abm", bmi: "bmi1", pclmul: "pclmulqdq", sha: "sha_ni",
};

/** The kernel lists a feature only if it also saves its registers. A host that does not say has the baseline. */
function featuresOfHost({ readFile }: ProcessorChoice): string[] {
  const description = new TextDecoder().decode(readFile("/proc/cpuinfo"));
  const flags = /^flags\s*:(.*)$/m.exec(description)?.[1].split(" ") ?? [];
  return FEATURES.filter((name) => flags.includes(LINUX_NAMES[name] ?? name)).map((name) => `+${name}`);
}

function checkedChanges(features: string): string[] {
  return features
    .split(",")
    .map((entry) => entry.trim())
    .filter((entry) => entry !== "")
    .map((entry) => {
      if (isNamedFeature(entry.replace(/^[+-]/, ""))) return /^[+-]/.test(entry) ? entry : `+${entry}`;
      throw new CompileError(`x86 has no feature named ${entry}`, { notes: [`Ordo uses ${FEATURES.join(", ")}`] });
    });
}

/**
 * The processor goes to each function that asks for none beyond the baseline, as front ends do by default. The
 * function's own features then change that, and those of the choice have the last word.
 */
export function chooseProcessor(module: Module, choice: ProcessorChoice): void {
  const { cpu, features = "" } = choice;
  if (cpu !== undefined && cpu !== "native" && featuresOfProcessor(cpu) === undefined) {
    const notes = ["name a processor as clang does, a level from x86-64 to x86-64-v4, or native"];
    throw new CompileError(`x86 has no processor named ${cpu}`, { notes });
  }
  const ofHost = cpu === "native" ? featuresOfHost(choice) : [];
  const changes = checkedChanges(features);
  for (const fn of module.functions) {
    if (fn.isDeclaration) continue;
    let own = fn.attributes.function;
    if (cpu !== undefined && cpu !== "native" && !featuresOfProcessor(own.string("target-cpu") ?? ""))
      own = own.with('"target-cpu"', cpu);
    const entries = [...ofHost, ...(own.string("target-features")?.split(",") ?? []), ...changes];
    // Of two equal entries the later one decides, so choosing twice changes nothing.
    const list = entries.filter((entry, i) => entry !== "" && !entries.includes(entry, i + 1)).join();
    fn.attributes = fn.attributes.withFunction(list === "" ? own : own.with('"target-features"', list));
  }
}
