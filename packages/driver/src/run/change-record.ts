// The one record by which work is skipped. A pass is a function of its options and its unit, so if it has changed
// nothing in a function or a DAG, running it again with the same options on the same version would change nothing
// either. Nothing weaker is sound: a run that did change something may have left more for a second one to find.
//
// A pass may also read other functions and globals. They stand still while one function goes through a sweep or through
// the back end, and the record lasts no longer than that.
import type { Step } from "../pipeline/plan.ts";

/** Something that counts its changes. Modules and machine functions do not, so no pass is skipped on them. */
export interface Versioned {
  readonly version?: number;
}

/** The last unit in which a pass, with one set of options, found nothing to do. */
export interface IdleRun {
  unit: Versioned | undefined;
  version: number;
}

/** What the passes of one module have left unchanged. */
export class ChangeRecord {
  private readonly idleRuns = new Map<string, IdleRun>();

  /** The entry that a step shares with the other steps of the same pass and options. */
  entryOf({ pass, options }: Step): IdleRun {
    const key = `${pass.entry.name} ${JSON.stringify(options)}`;
    if (!this.idleRuns.has(key)) this.idleRuns.set(key, { unit: undefined, version: 0 });
    return this.idleRuns.get(key)!;
  }

  /** Forgets every run, since what the passes read outside their units may have changed. */
  clear(): void {
    for (const entry of this.idleRuns.values()) entry.unit = undefined;
  }
}
