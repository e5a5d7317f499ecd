export { attributesAfterInlining, inliningConflict } from "./inlining.ts";
export { refuseUnhonouredRequests } from "./refuse.ts";
export type { AttributePlace, InliningRule, Request, RequestEffect, RequestKind } from "./request.ts";
export { findRequest, REQUESTS } from "./table.ts";
