// Every phase may find that a nest is not for it. None has changed the IR by then, so it just unwinds.
import type { Instruction } from "@ordo/core";

/** Why a loop nest is left alone. It is no `Error`, since it is routine and a stack trace costs time. */
export class Rejection {
  readonly reason: string;
  readonly where: Instruction | undefined;

  constructor(reason: string, where?: Instruction) {
    this.reason = reason;
    this.where = where;
  }
}

/** Gives up on the current nest. */
export function reject(reason: string, where?: Instruction): never {
  throw new Rejection(reason, where);
}
