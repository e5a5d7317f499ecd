// What every pass must respect, tried on the whole pipeline.

import { fileTests } from "@ordo/testkit";
import { loadToolchain } from "@ordo/toolchain";
import { test } from "vitest";

const { plugins } = await loadToolchain();
const options = { plugins, passes: "default<O3>", triple: "x86_64-unknown-linux-gnu", verifyEach: true };

for (const { name, run } of fileTests(new URL("requests", import.meta.url), options)) test(name, run);
