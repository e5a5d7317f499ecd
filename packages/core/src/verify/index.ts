export { castProblem, gepProblem } from "./typing.ts";
export { type IrFault, type VerifyOptions, verifyFunction, verifyGlobal, verifyModule } from "./verifier.ts";
