// Addresses are merged early, where that exposes them to other passes, and split late, where that suits the machine.
export { instcombineGep } from "./merge.ts";
export { separateConstOffsetFromGep } from "./separate.ts";
