// Gathers what the first-party plugins contribute, so that the driver can name the package that a missing pass is in.
import { workspacePackages } from "./packages.mjs";

/** For each first-party plugin: its name, the names of its passes, and the triples of its targets. */
export function firstPartyCatalogue() {
  return workspacePackages(["plugins"]).map(({ manifest: { name, ordo = {} } }) => {
    const passes = [ordo.passes, ordo.rules, ordo.dagPasses, ordo.machinePasses].flatMap((entries) => entries ?? []);
    const printers = (ordo.analyses ?? []).map((analysis) => `print<${analysis.name}>`);
    const triples = (ordo.targets ?? []).flatMap((target) => target.triples);
    return { name, passes: [...passes.map((pass) => pass.name), ...printers], triples };
  });
}
