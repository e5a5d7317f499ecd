export { attributesAfterInlining, inliningConflict } from "./inlining.ts";
export { refuseUnhonouredRequests } from "./refuse.ts";
export type { Request } from "./request.ts";
export { findRequest, REQUESTS } from "./table.ts";
