// Addresses are merged early, where that exposes them to other passes, and split late, where that suits the machine.
export { instcombineGep, type MergeOptions } from "./merge.ts";
export type { MergePolicy } from "./policies.ts";
export { separateConstOffsetFromGep } from "./separate.ts";
