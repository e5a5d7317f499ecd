// The extensions of WebAssembly that code may use. An engine validates a whole module, so a module has every feature
// that any of its functions asks for.
import { CompileError, type IrFunction, type Module, type ProcessorChoice } from "@ordo/core";

const LIME = ["bulk-memory-opt", "nontrapping-fptoint", "sign-ext"];

/** What each processor has, of the features that Ordo uses. */
const PROCESSORS: ReadonlyMap<string, readonly string[]> = new Map([
  ["mvp", []],
  ["lime1", LIME],
  ["generic", [...LIME, "bulk-memory"]],
  // What every engine that can run Ordo has.
  ["native", [...LIME, "bulk-memory", "simd128"]],
  ["bleeding-edge", [...LIME, "bulk-memory", "simd128", "tail-call"]],
]);

const USED = new Set(PROCESSORS.get("bleeding-edge"));

/** The names, as `"target-features"` spells them. */
export type Features = ReadonlySet<string>;

function featuresOfProcessor(name: string): readonly string[] {
  const features = PROCESSORS.get(name);
  if (features !== undefined) return features;
  throw new CompileError(`WebAssembly has no processor '${name}'`, {
    notes: [`it has ${[...PROCESSORS.keys()].join(", ")}`],
    isRefusal: true,
  });
}

export function featuresOf(fn: IrFunction | undefined): Features {
  const attributes = fn?.attributes.function;
  const features = new Set(featuresOfProcessor(attributes?.string("target-cpu") || "generic"));
  for (const change of attributes?.string("target-features")?.split(",") ?? []) {
    const name = change.slice(1).replace("relaxed-simd", change[0] === "+" ? "simd128" : "");
    if (change[0] === "+") features.add(name);
    else features.delete(name);
    if (change === "-bulk-memory-opt") features.delete("bulk-memory");
  }
  if (features.has("bulk-memory")) features.add("bulk-memory-opt");
  return features;
}

/** In order, those that a module's code may use. */
export function featuresOfModule(module: Module): Features {
  const all = new Set<string>();
  const seen = new Set<unknown>();
  for (const fn of module.functions) {
    if (fn.isDeclaration || seen.size === seen.add(fn.attributes.function).size) continue;
    const features = featuresOf(fn);
    if (features.has("atomics"))
      throw new CompileError(`threads (+atomics) are not supported on WebAssembly (in @${fn.name})`);
    for (const feature of features) all.add(feature);
  }
  return new Set([...USED].filter((feature) => all.has(feature)));
}

export function chooseProcessor(module: Module, { cpu: chosen, features }: ProcessorChoice): void {
  // The host's processor says nothing of what its engine accepts.
  const cpu = chosen === "native" ? undefined : chosen;
  if (cpu !== undefined) featuresOfProcessor(cpu);
  const wrong = features?.split(",").find((change) => !/^[-+]/.test(change) || !USED.has(change.slice(1)));
  if (wrong)
    throw new CompileError(`'${wrong}' is not a feature of WebAssembly`, {
      notes: [`give + or - and one of ${[...USED].join(", ")}`],
    });
  for (const fn of module.functions) {
    if (fn.isDeclaration) continue;
    let own = fn.attributes.function;
    if (cpu !== undefined) own = own.with('"target-cpu"', cpu);
    if (features) own = own.with('"target-features"', [own.string("target-features"), features].filter(Boolean).join());
    fn.attributes = fn.attributes.withFunction(own);
  }
}
