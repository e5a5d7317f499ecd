export { moduleFlagsProblem } from "./globals.ts";
export { attachmentsProblem } from "./metadata.ts";
export { castProblem, gepProblem } from "./typing.ts";
export { type IrFault, verifyFunction, verifyGlobal, verifyModule } from "./verifier.ts";
