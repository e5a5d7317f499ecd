export { elideAllocations } from "./allocations.ts";
export { memcpyopt } from "./copies.ts";
export { dse } from "./dead-stores.ts";
