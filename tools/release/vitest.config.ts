import { defineConfig } from "vitest/config";

// These tests pack and install every package, so `npm run test:release` runs them apart from the others.
export default defineConfig({ test: { include: ["test/*.test.ts"], testTimeout: 300_000, hookTimeout: 300_000 } });
