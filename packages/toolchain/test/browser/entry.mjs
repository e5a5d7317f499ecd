// What a page does to compile: it hands its plugins to the driver.
import { compile } from "@ordo/driver";
import gvn from "@ordo/gvn/package.json" with { type: "json" };
import target from "@ordo/target-x86-64/package.json" with { type: "json" };

const plugins = [
  { name: gvn.name, manifest: gvn.ordo, load: () => import("@ordo/gvn") },
  { name: target.name, manifest: target.ordo, load: () => import("@ordo/target-x86-64") },
];
const source = "define i32 @twice(i32 %x) {\n  %y = add i32 %x, %x\n  ret i32 %y\n}";

globalThis.compiled = compile(source, { plugins, emit: "assembly" });
