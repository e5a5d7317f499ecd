export { instcombine } from "./combine.ts";
export { rules } from "./rules/index.ts";
