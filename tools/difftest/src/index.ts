export { GENERATORS, type Subject } from "./generators.ts";
export { reduce } from "./reduce.ts";
export { blame, failureOf, type Setup, WRONG_OUTPUT } from "./trial.ts";
