// The `ordo` command as a process. It is bundled into one small CommonJS script that holds nothing of the compiler,
// because starting Node's module loader alone costs as much as a small job in a warm process.
//
// A job goes to the resident compiler. Without one it is performed here, unless it may fill the heap or keep an
// interrupt waiting: then it gets a process of its own, as it does when a server has failed at it.
import { getHeapStatistics } from "node:v8";
import { runCommand } from "./dispatch.ts";
import { defersInterrupts } from "./interrupts.ts";
import { performHere } from "./jobs/here.ts";
import type { Job, Observer, Outcome, Perform } from "./jobs/job.ts";
import type { Terminal } from "./terminal.ts";

/** The package that supplies the command. */
export interface Installation {
  /** The plugins among its dependencies count as installed. */
  readonly folder: string;
  /** A quicker way to perform a job in a new process. It gives `undefined`, having done nothing, if it cannot. */
  readonly performQuickly?: (job: Job, observer: Observer) => Promise<Outcome | undefined>;
}

const SUPERVISED_FLAG = "--supervised-job";
/** No real input has come near this much heap for each of its bytes. */
const MOST_HEAP_PER_BYTE = 512;

function mayFillHeap({ task }: Job): boolean {
  let bytes = 0;
  for (const input of task.kind === "compile" ? task.inputs : []) {
    if (typeof input === "object" && "text" in input) bytes += input.text.length;
  }
  return bytes * MOST_HEAP_PER_BYTE > getHeapStatistics().heap_size_limit;
}

async function performAnywhere(job: Job, terminal: Terminal, here: Perform): Promise<Outcome> {
  // Whoever debugs or profiles this process wants the work done in it.
  if (/--(inspect|(cpu-|heap-)?prof)/.test(`${process.execArgv} ${process.env.NODE_OPTIONS}`))
    return here(job, terminal);
  const outcome =
    process.env.ORDO_SERVER === "0"
      ? "unavailable"
      : await (await import("./resident/pool.ts")).performResident(job, terminal);
  if (typeof outcome === "object") return outcome;
  if (outcome === "unavailable" && !mayFillHeap(job) && !defersInterrupts()) return here(job, terminal);
  terminal.startAttempt();
  return (await import("./jobs/supervised.ts")).performSupervised(job, SUPERVISED_FLAG, terminal);
}

/** Runs this process as `ordo`, with `command` before its arguments. */
export async function runProcess({ folder, performQuickly }: Installation, ...command: string[]): Promise<void> {
  const args = process.argv.slice(2);
  const here: Perform = async (job, observer) => (await performQuickly?.(job, observer)) ?? performHere(job, observer);
  if (args[0] === SUPERVISED_FLAG) return (await import("./jobs/supervised.ts")).serveSupervisor(Number(args[1]), here);
  process.exitCode = await runCommand([...command, ...args], {
    folder,
    perform: (job, terminal) => performAnywhere(job, terminal, here),
  });
}
