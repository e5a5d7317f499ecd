// The layout of a coroutine's frame: the two functions, the promise, the state, and then whatever must outlast a
// suspension. The state is twice the number of the suspension, and one more once the coroutine is being destroyed.
import { type DataLayout, types } from "@ordo/core";
import { promiseOffset } from "./handles.ts";
import type { Shape } from "./shape.ts";

/** A frame, which grows as places are reserved in it. */
export class Frame {
  readonly layout: DataLayout;
  /** Where the state is, an `i32`. */
  readonly stateOffset: number;
  readonly promiseOffset: number;
  align: number;
  private end: number;

  constructor({ function: fn, promise }: Shape) {
    const layout = fn.module.dataLayout;
    this.layout = layout;
    this.align = layout.alignOf(types.ptr);
    this.end = promiseOffset(layout, 1);
    this.promiseOffset = promise ? this.reserve(layout.sizeOf(promise.allocatedType), promise.align) : 0;
    this.stateOffset = this.reserve(4, 4);
  }

  get size(): number {
    return Math.ceil(this.end / this.align) * this.align;
  }

  /** The offset of a new place. */
  reserve(size: number, align: number): number {
    const offset = Math.ceil(this.end / align) * align;
    this.end = offset + size;
    this.align = Math.max(this.align, align);
    return offset;
  }
}
