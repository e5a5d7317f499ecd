// Messages between a client and the process that works for it. A frame is two lengths, a header in JSON, which every
// version of Node and Ordo can read, and a body of bytes.
import type { Writable } from "node:stream";

const PREFIX_BYTES = 8;
const NO_BYTES = new Uint8Array();

/** The bytes that precede a body. */
export function frameStart(header: object, body: Uint8Array = NO_BYTES): Buffer {
  const start = Buffer.from(" ".repeat(PREFIX_BYTES) + JSON.stringify(header));
  start.writeUInt32LE(start.length - PREFIX_BYTES, 0);
  start.writeUInt32LE(body.length, 4);
  return start;
}

/** Sends a frame. */
export function sendFrame(stream: Writable, header: object, body: Uint8Array = NO_BYTES): void {
  stream.write(frameStart(header, body));
  if (body.length > 0) stream.write(body);
}

/**
 * A function that takes a stream's chunks, and hands over each frame in them. A body is the only view of its memory,
 * so a thread can give it away.
 */
export function frameReader<Header>(receive: (header: Header, body: Uint8Array) => void): (chunk: Buffer) => void {
  const prefix = Buffer.alloc(PREFIX_BYTES);
  let parts = [prefix];
  let [part, filled] = [0, 0];
  return (chunk) => {
    for (let offset = 0; ; ) {
      const length = chunk.copy(parts[part], filled, offset);
      offset += length;
      filled += length;
      if (filled < parts[part].length) return;
      if (part === 0) parts = [prefix, ...[0, 4].map((at) => Buffer.allocUnsafeSlow(prefix.readUInt32LE(at)))];
      if (part === 2) receive(JSON.parse(parts[1].toString()), parts[2]);
      [part, filled] = [(part + 1) % 3, 0];
    }
  };
}
