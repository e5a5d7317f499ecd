export { type Proof, type ProverOptions, proveRule, proveRules } from "./prove.ts";
