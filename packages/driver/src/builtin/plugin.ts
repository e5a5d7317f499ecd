// The passes that every pipeline has, contributed like any other.
import { loops, scalarEvolution } from "@ordo/analysis";
import { dominators } from "@ordo/core";
import type { Manifest, Plugin } from "../plugins/manifest.ts";
import { alwaysInline } from "./always-inline.ts";
import { dce } from "./dce.ts";
import { printCallGraph, reported } from "./printers.ts";
import { verify } from "./verify.ts";

const manifest: Manifest = {
  passes: [
    { name: "verify", description: "Checks that the IR is well formed", level: 0 },
    { name: "always-inline", description: "Inlines the calls of alwaysinline functions", stages: ["module"], level: 0 },
    { name: "dce", description: "Removes the instructions that no effect depends on", stages: ["late"] },
    { name: "print<call-graph>", export: "printCallGraph", description: "Prints which functions call which", level: 0 },
  ],
  analyses: [
    { name: "dominators", description: "The dominator tree" },
    { name: "loops", description: "The natural loops" },
    { name: "scalar-evolution", description: "Values as functions of loop counters, and trip counts" },
  ],
};

const code = {
  verify,
  alwaysInline,
  dce,
  printCallGraph,
  dominators: reported(dominators),
  loops: reported(loops),
  scalarEvolution: reported(scalarEvolution),
};

/** The driver's own plugin. */
export const builtIn: Plugin = { name: "@ordo/driver", manifest, load: () => code };
