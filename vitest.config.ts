import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["{packages,plugins,tools}/*/test/**/*.test.ts"],
    exclude: ["**/node_modules/**", "tools/release/**"],
    // Built packages load natively, so that a test and the plugins it loads share one copy of the core.
    server: { deps: { external: [/\/dist\//] } },
    testTimeout: 120_000,
    maxWorkers: "100%",
  },
});
