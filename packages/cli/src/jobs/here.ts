import type { LoadedCode } from "../resident/loaded-code.ts";
import type { Job, Observer, Outcome } from "./job.ts";

let watchedCode: Promise<LoadedCode> | undefined;

/** Loads the compiler into this process, and performs a job. Only a fingerprint needs to know what gets loaded. */
export async function performHere(job: Job, observer: Observer): Promise<Outcome> {
  if (job.task.kind !== "fingerprint") return (await import("../engine.ts")).perform(job, observer);
  watchedCode ??= (await import("../resident/loaded-code.ts")).LoadedCode.start();
  return (await watchedCode).perform(job, observer);
}
