/** The state of one allocation that all phases share. */
import { type Location, slotLocation } from "../allocation.ts";
import { RegisterFile } from "../assign/register-file.ts";
import { linkEdges } from "../flow.ts";
import type { Problem } from "../problem.ts";
import type { Segment, Use, Value } from "../value.ts";
import { ClassStorage, type Workspace } from "../workspace.ts";

/** What the allocator counts. The README describes each. */
export type Statistics = Record<"bundles" | "evictions" | "splits" | "spills" | "reloads" | "moves" | "steps", number>;

/** A problem, and the allocation so far. */
export class LiveFunction {
  readonly problem: Problem;
  readonly workspace: Workspace;
  /** One for each class. */
  readonly files: RegisterFile[] = [];
  /** The labels of the targets of abnormal edges, in ascending order. */
  readonly abnormalLabels: readonly number[];
  /** The operands that allow only one register, from the last to the first. */
  readonly fixedOperands: Use[] = [];
  /** Registers that hold a spilled value for one instruction, while its segment stays in the slot. */
  readonly reloads: Segment[] = [];
  /** The values that need a slot. One may be listed several times. */
  readonly spilled: Value[] = [];
  readonly slotSizes: number[];
  readonly statistics: Statistics = { bundles: 0, evictions: 0, splits: 0, spills: 0, reloads: 0, moves: 0, steps: 0 };

  constructor(problem: Problem, workspace: Workspace) {
    this.problem = problem;
    this.workspace = workspace;
    for (let index = 0; index < problem.classes.length; index++) {
      workspace.classes[index] ??= new ClassStorage();
      this.files.push(new RegisterFile(problem, index, workspace.classes[index]));
    }
    this.abnormalLabels = linkEdges(problem.blocks, problem.edges);
    this.slotSizes = problem.homeSizes.slice();
  }

  addSlot(size: number): Location {
    return slotLocation(this.slotSizes.push(size) - 1);
  }
}
