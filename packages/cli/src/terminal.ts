// Standard error: messages, and on a terminal one line of progress, which appears only once a build has proved long.
import { fstatSync } from "node:fs";
import type { Progress } from "@ordo/driver";
import { writeOutput } from "@ordo/driver/node";

const STANDARD_ERROR = 2;
const QUIET_MILLISECONDS = 1000;
const MILLISECONDS_BETWEEN_UPDATES = 100;
const CLEAR_LINE = "\r\x1b[K";

/** What a progress line is drawn on. */
export interface Screen {
  readonly isTTY?: boolean;
  readonly columns?: number;
  write(text: string | Uint8Array): unknown;
}

/** Whether standard error may be a terminal. It is asked without making the stream, which is slow to load. */
export function mayBeTerminal(): boolean {
  // Node 20 keeps the result of a plain stat in a shared buffer, and a pipe there stops it from resolving links.
  return process.env.TERM !== "dumb" && fstatSync(STANDARD_ERROR, { bigint: true }).isCharacterDevice();
}

/** What one job shows. It keeps messages and the progress line apart. */
export class Terminal {
  private readonly screen: () => Screen;
  private readonly now: () => number;
  private nextUpdate: number;
  private isShowingProgress = false;
  /** How many bytes have been shown, and how many the present attempt at the job has produced. */
  private readonly shown = { stdout: 0, stderr: 0 };
  private produced = { stdout: 0, stderr: 0 };

  /** `start` is when the command began. */
  constructor(start: number, screen: () => Screen = () => process.stderr, now: () => number = Date.now) {
    this.screen = screen;
    this.now = now;
    this.nextUpdate = start + QUIET_MILLISECONDS;
  }

  log(text: string): void {
    this.clear();
    this.screen().write(`${text}\n`);
  }

  /** Another process starts the job from its beginning, and will repeat what has been shown. */
  startAttempt(): void {
    this.produced = { stdout: 0, stderr: 0 };
  }

  /** Shows what the process that performs the job has written. */
  relay(stream: "stdout" | "stderr", bytes: Uint8Array): void {
    const fresh = bytes.subarray(this.shown[stream] - this.produced[stream]);
    this.produced[stream] += bytes.length;
    if (fresh.length === 0) return;
    this.shown[stream] += fresh.length;
    this.clear();
    if (stream === "stdout") writeOutput("-", fresh);
    else this.screen().write(fresh);
  }

  showProgress({ activity, functionName, done, total }: Progress): void {
    if (this.now() < this.nextUpdate) return;
    this.nextUpdate = this.now() + MILLISECONDS_BETWEEN_UPDATES;
    const screen = this.screen();
    if (!screen.isTTY) return;
    // A name comes from the input, and must neither control the terminal nor wrap the line.
    const line = `[${done}/${total}] ${activity} @${functionName.replace(/[^ -~]/g, "?")}`;
    screen.write(CLEAR_LINE + line.slice(0, (screen.columns || 80) - 1));
    this.isShowingProgress = true;
  }

  clear(): void {
    if (this.isShowingProgress) this.screen().write(CLEAR_LINE);
    this.isShowingProgress = false;
  }
}
