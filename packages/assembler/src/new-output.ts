import type { MachineEncoding } from "./machine.ts";
import { ObjectOutput } from "./object/output.ts";
import { TextOutput } from "./text/output.ts";

/** Where code and data go. An encoder needs the first kind, and a printer the second. */
export type Output = ObjectOutput | TextOutput;

/** An empty output, which is in no section yet. */
export function newOutput(kind: Output["kind"], machine: MachineEncoding): Output {
  return kind === "object" ? new ObjectOutput(machine) : new TextOutput(machine);
}
