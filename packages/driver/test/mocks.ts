import { defineFunctionPass, neutralCosts, neutralProcessors } from "@ordo/core";

export const TWO_FUNCTIONS = `
define i32 @caller(i32 %x) {
  %r = call i32 @callee(i32 %x)
  ret i32 %r
}
define i32 @callee(i32 %x) {
  %unused = add i32 %x, 1
  ret i32 %x
}`;

/** A plugin whose entries carry their own code. */
export function plugin(name, entries, field = "passes") {
  const exports = Object.fromEntries(entries.map(({ name, code }) => [name, code ?? defineFunctionPass(() => {})]));
  const listed = entries.map(({ code, ...entry }) => ({ description: "A mock", export: entry.name, ...entry }));
  return { name, version: "1.0.0", manifest: { [field]: listed }, load: () => exports };
}

/** An entry for a pass that adds `NAME:FUNCTION` to `visits`. */
export function spy(visits, name, entry = {}) {
  return { name, code: defineFunctionPass((fn) => visits.push(`${name}:${fn.name}`)), ...entry };
}

/** A target whose objects list their functions, and that runs one DAG stage on each. */
export function mockTarget(architecture, pointerBits) {
  const encode = (text) => new TextEncoder().encode(text);
  const code = {
    dataLayout: `e-p:${pointerBits}:${pointerBits}`,
    ...neutralProcessors,
    costsOf: () => ({ ...neutralCosts, integerRegisters: 7 }),
    emit(module, context) {
      for (const fn of module.functions) {
        context.observer?.show("build", fn, "dag", (form) => `${form} of ${fn.name}`);
        context.runStage("before-legalize", { toString: () => `dag of ${fn.name}` }, fn);
      }
      return encode(`${context.format}(${module.functions.map((fn) => fn.name)})`);
    },
    link: (inputs, { libraries }) =>
      encode(`${inputs.map(({ bytes }) => new TextDecoder().decode(bytes)).join("+")} -l${libraries}`),
  };
  const triples = [`${architecture}-unknown-linux-gnu`, `${architecture}-*linux*`];
  return plugin(`target-${architecture}`, [{ name: architecture, triples, code }], "targets");
}

/** The report of the error that a call ends in. */
export async function failure(call) {
  try {
    await call();
  } catch (error) {
    return error.format();
  }
  throw new Error("the call succeeded");
}
