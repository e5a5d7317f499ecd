import { defineConfig } from "vitest/config";
import { nativeTests, runsNativeTests } from "./tools/bootstrap/src/native-tests.mjs";

export default defineConfig({
  test: {
    include: ["{packages,plugins,tools}/*/test/**/*.test.ts"],
    exclude: ["**/node_modules/**", "tools/release/**", ...(runsNativeTests ? [] : nativeTests())],
    // Built packages load natively, so that a test and the plugins it loads share one copy of the core.
    server: { deps: { external: [/\/dist\//] } },
    // Only the tests of the resident compiler start one, and they stop it.
    env: { ORDO_SERVER: "0" },
    testTimeout: 120_000,
    maxWorkers: "100%",
  },
});
