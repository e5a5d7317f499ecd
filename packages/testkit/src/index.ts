export * from "./prover/index.ts";
