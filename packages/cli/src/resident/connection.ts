// A client's end of the socket of one resident compiler.
import { connect, type Socket } from "node:net";
import { frameReader, sendFrame } from "../jobs/frames.ts";
import { type Answer, MILLISECONDS_OF_SILENCE_ALLOWED, type Question } from "./protocol.ts";

/** An answer with its body, or the end of the connection: `absent` if nothing listens at the path. */
export type Received = (Answer & { readonly body: Uint8Array }) | { readonly kind: "absent" | "closed" | "silent" };

/** It lets answers be awaited one at a time. */
export class Connection {
  private readonly socket: Socket;
  private received: Received[] = [];
  private taken = 0;
  private ending: Received | undefined;
  private wake: (() => void) | undefined;

  constructor(path: string, question: Question) {
    const end = (kind: "absent" | "closed" | "silent"): void => {
      this.ending ??= { kind };
      this.close();
      this.wake?.();
    };
    const read = frameReader<Answer>((answer, body) => {
      this.received.push({ ...answer, body });
      this.wake?.();
    });
    // Reading into a buffer spares the client from starting Node's readable streams.
    const buffer = Buffer.allocUnsafeSlow(1 << 16);
    const callback = (length: number): boolean => {
      read(buffer.subarray(0, length));
      return true;
    };
    this.socket = connect({ path, onread: { buffer, callback } })
      .on("error", ({ code }: NodeJS.ErrnoException) => {
        end(code === "ENOENT" || code === "ECONNREFUSED" ? "absent" : "closed");
      })
      .on("close", () => end("closed"))
      .setTimeout(MILLISECONDS_OF_SILENCE_ALLOWED, () => end("silent"));
    this.send(question);
  }

  send(question: Question, body?: Uint8Array): void {
    sendFrame(this.socket, question, body);
  }

  async next(): Promise<Received> {
    if (this.taken === this.received.length) {
      [this.received, this.taken] = [[], 0];
      if (this.ending === undefined) await new Promise<void>((resolve) => Object.assign(this, { wake: resolve }));
    }
    return this.taken < this.received.length ? this.received[this.taken++] : this.ending!;
  }

  close(): void {
    this.socket.destroy();
  }

  /** Closes it soon, unless the process ends first, which is quicker. */
  release(): void {
    this.socket.unref();
    setTimeout(() => this.close()).unref();
  }
}
