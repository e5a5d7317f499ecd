// The page's hold on its worker. Nothing can interrupt a worker that is busy, so it is ended and replaced: when a newer
// job comes, or when it has taken too long, as a program with an endless loop does.
import source from "playground:worker";
import type { Job, Report } from "./messages.ts";

const TIME_LIMIT_SECONDS = 10;

/** Runs the latest job. */
export class Compiler {
  private readonly script = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  private readonly listener: (report: Report) => void;
  private worker: Worker;
  /** It runs while the worker is busy. */
  private timer: number | undefined = undefined;

  constructor(listener: (report: Report) => void) {
    this.listener = listener;
    this.worker = this.startWorker();
  }

  run(job: Job): void {
    if (this.timer !== undefined) this.restart();
    this.worker.postMessage(job);
    this.timer = setTimeout(
      () => this.abandon(`it was stopped after ${TIME_LIMIT_SECONDS} seconds`),
      1000 * TIME_LIMIT_SECONDS,
    );
  }

  private startWorker(): Worker {
    const worker = new Worker(this.script);
    worker.addEventListener("message", ({ data }: MessageEvent<Report>) => {
      if (worker !== this.worker) return;
      if (data.kind === "done") this.stopTimer();
      this.listener(data);
    });
    worker.addEventListener("error", ({ message }) => {
      if (worker === this.worker && this.timer !== undefined) this.abandon(message);
    });
    return worker;
  }

  private stopTimer(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
  }

  private restart(): void {
    this.stopTimer();
    this.worker.terminate();
    this.worker = this.startWorker();
  }

  private abandon(message: string): void {
    this.restart();
    this.listener({ kind: "error", message, text: `error: ${message}` });
    this.listener({ kind: "done" });
  }
}
