// What the page and its worker say to each other.
import type { OptimizationLevel, SourceLocation } from "@ordo/core";

/** One compilation. */
export interface Job {
  readonly text: string;
  readonly level: OptimizationLevel;
  readonly triple: string;
  readonly enable: readonly string[];
  readonly disable: readonly string[];
}

/** A pass that can be switched on and off. */
export interface PassChoice {
  readonly name: string;
  readonly description: string;
  readonly isOptIn: boolean;
}

/** What the page can show of a compilation. */
export type View = "steps" | "ir" | "assembly" | "output";

/** The worker sends `ready` once, and for each job its views, perhaps an error, and `done`. */
export type Report =
  | { readonly kind: "ready"; readonly passes: readonly PassChoice[]; readonly triples: readonly string[] }
  /** The text is added to what the view has. */
  | { readonly kind: "view"; readonly view: View; readonly text: string }
  | { readonly kind: "error"; readonly message: string; readonly text: string; readonly location?: SourceLocation }
  | { readonly kind: "done" };
