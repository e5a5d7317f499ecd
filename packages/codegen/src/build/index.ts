export type { LoweringHost } from "./context.ts";
export { FunctionLowering } from "./lowering.ts";
