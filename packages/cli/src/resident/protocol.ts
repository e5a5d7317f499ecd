// The headers of the frames between a client and a resident compiler.
//
// The client asks for a turn, and hears `busy` until it hears `ready`. It then sends its job, and hears `output` and
// `progress`, and at last `outcome`, `stale` or `declined`. A server that has nothing else to say repeats `busy`, so
// silence means that it is stuck.
import type { Progress } from "@ordo/driver";

/** What a process inherits from the one that starts it. */
export interface Surroundings {
  readonly folder: string;
  readonly environment: NodeJS.ProcessEnv;
  readonly umask: number;
}

/** What `ordo server status` tells of a process. */
export interface ServerStatus {
  readonly pid: number;
  readonly isBusy: boolean;
  readonly jobs: number;
  readonly cpuSeconds: number;
  readonly megabytes: number;
  readonly peakMegabytes: number;
}

/** From the client. The body of `job` is the job, as V8 serializes it. */
export type Question =
  { readonly kind: "turn" | "status" | "stop" } | { readonly kind: "job"; readonly surroundings: Surroundings };

/** From the server. After `stale` another server is needed, and after `declined` a process that ends with the job. */
export type Answer =
  | { readonly kind: "busy" | "ready" | "outcome" | "stale" | "declined" }
  | { readonly kind: "output"; readonly stream: "stdout" | "stderr" }
  | { readonly kind: "progress"; readonly progress: Progress }
  | { readonly kind: "status"; readonly status: ServerStatus };

/** What the compiling thread hands to the doorkeeper. */
export interface Relayed {
  readonly answer: Answer;
  readonly body?: Uint8Array;
  /** Whether the process is to take no further job. */
  readonly retires?: boolean;
}

export const MILLISECONDS_BETWEEN_SIGNS_OF_LIFE = 2000;
export const MILLISECONDS_OF_SILENCE_ALLOWED = 15_000;

/** The descriptor on which a server inherits its listening socket. */
export const LISTENING_DESCRIPTOR = 3;
