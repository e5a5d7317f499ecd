// Ctrl-C and its kin. A handler runs only while the command waits, so one is installed only then: at any other time
// the signal ends the process at once.
import { writeSync } from "node:fs";

/** The signals that ask a command to stop. */
export const INTERRUPTS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** What is to be undone if the command is interrupted, outermost first. */
const undoings: (() => void)[] = [];

function stop(signal: NodeJS.Signals): void {
  for (const undo of undoings.toReversed()) undo();
  // After a hang-up there is no terminal to write to.
  if (signal !== "SIGHUP") writeSync(2, `ordo: interrupted by ${signal}\n`);
  // A shell or make stops only if its child died of the signal.
  process.off(signal, stop).kill(process.pid, signal);
}

/** Whether a signal would have to wait for this process's own work to end. */
export function defersInterrupts(): boolean {
  return undoings.length > 0;
}

/** Makes an interrupt call `undo` before it ends the process, until the returned function is called. */
export function onInterrupt(undo: () => void): () => void {
  if (undoings.push(undo) === 1) for (const signal of INTERRUPTS) process.on(signal, stop);
  return () => {
    undoings.splice(undoings.indexOf(undo), 1);
    if (undoings.length === 0) for (const signal of INTERRUPTS) process.off(signal, stop);
  };
}

/** Waits for work that an interrupt undoes. */
export function interruptibly<Result>(work: Promise<Result>, undo: () => void): Promise<Result> {
  return work.finally(onInterrupt(undo));
}
