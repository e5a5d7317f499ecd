// The pipeline has no central list of passes. It has stages, and each contribution names those that it runs in.

/**
 * The stages of IR passes, in order. Passes of functions in neighbouring stages run back to back on one function,
 * callees before their callers, so that the inliner sees callees that are finished.
 */
export const IR_STAGES = [
  /** Each function by itself: a first clean-up of what the front end wrote. */
  "early",
  /** The whole module, before inlining. */
  "module",
  /** From here to `summarize`, a function is finished before its callers begin. */
  "inline",
  /** Scalar simplification of what inlining exposed. */
  "simplify",
  /** Loop canonicalization, code motion and full unrolling. */
  "loops",
  /** Redundant computations, loads and stores. */
  "redundancy",
  /** Simplification of what the stages before left. */
  "cleanup",
  /** Records what callers may assume of the function. */
  "summarize",
  /** The whole module, after inlining. */
  "late-module",
  /** Restructuring of whole loop nests. */
  "loop-nests",
  /** Vectorizing and partial unrolling. */
  "vectorize",
  /** The last clean-up that `ordo opt` runs. */
  "late",
  /** Forms that suit the machine but hinder other passes. Only `ordo build` and `ordo llc` run it. */
  "lower",
] as const;

/** The stages of DAG passes and DAG rules: on a block as it was built, and once it holds only what the machine has. */
export const DAG_STAGES = ["before-legalize", "after-legalize"] as const;

/** The stages of machine passes: in SSA form over virtual registers, after allocation, and with frames and layout final. */
export const MACHINE_STAGES = ["before-allocation", "after-allocation", "before-emission"] as const;

/** A stage of IR passes. */
export type IrStage = (typeof IR_STAGES)[number];
/** A stage of DAG passes. */
export type DagStage = (typeof DAG_STAGES)[number];
/** A stage of machine passes. */
export type MachineStage = (typeof MACHINE_STAGES)[number];
