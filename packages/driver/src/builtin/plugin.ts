// The passes that every pipeline has, contributed like any other.
import type { Manifest, Plugin } from "../plugins/manifest.ts";
import { alwaysInline } from "./always-inline.ts";
import { dce } from "./dce.ts";
import { verify } from "./verify.ts";

const manifest: Manifest = {
  passes: [
    { name: "verify", description: "Checks that the IR is well formed", level: 0 },
    { name: "always-inline", description: "Inlines the calls of alwaysinline functions", stages: ["module"], level: 0 },
    { name: "dce", description: "Removes the instructions that no effect depends on", stages: ["late"] },
  ],
};

/** The driver's own plugin. */
export const builtIn: Plugin = { name: "@ordo/driver", manifest, load: () => ({ verify, alwaysInline, dce }) };
