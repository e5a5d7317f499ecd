/** The typed arrays that an allocation works in. They are dear to make, so a client keeps them for all its functions. */
import { MaskTree } from "./assign/mask-tree.ts";

/** The memory of one register class. */
export class ClassStorage {
  readonly reserved: MaskTree = new MaskTree();
  readonly occupied: MaskTree = new MaskTree();
  owners: Int32Array = new Int32Array(0);
}

/** Memory that serves one allocation after another. An allocation's `locations` last until the next one begins. */
export class Workspace {
  /** @internal By class. */
  readonly classes: ClassStorage[] = [];
  /** @internal A number for each register, which any step may overwrite. */
  readonly scores: Float64Array = new Float64Array(32);
  private locationStorage = new Int32Array(0);

  /** @internal */
  locations(count: number): Int32Array {
    if (this.locationStorage.length < count) this.locationStorage = new Int32Array(2 * count);
    return this.locationStorage.subarray(0, count);
  }
}
