import { CompileError } from "@ordo/core";

/** The report for anything that was thrown. */
export function describeFailure(error: unknown, showsStack: boolean): string {
  const message = error instanceof Error ? error.message : String(error);
  const report =
    error instanceof CompileError
      ? error
      : new CompileError(`internal error: ${message}`, {
          notes: ["this is a fault in Ordo: please report it, with the input"],
          cause: error,
        });
  if (showsStack) return `${report.format()}\n${(report.cause instanceof Error ? report.cause : report).stack}`;
  return report.cause === undefined
    ? report.format()
    : `${report.format()}\nnote: ORDO_STACK_TRACE=1 shows where it was thrown`;
}
