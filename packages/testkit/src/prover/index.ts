export { type Proof, type ProverOptions, proveRule, proveRules } from "./prove.ts";
export { sampleRules } from "./sample.ts";
