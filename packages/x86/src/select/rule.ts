// How x86's rules are written. `docs/machine-code.md` has the notation, and `node-tests.ts` the tests that x86 adds.
import { type Register, type RuleFamily, type SelectionRuleMaker, selectionRule } from "@ordo/codegen";
import type { Feature } from "../description/features.ts";
import type { Code } from "./code.ts";
import type { NODE_TESTS } from "./node-tests.ts";

/** The register that has the node's value. A rule that defines the node's registers itself gives nothing. */
// biome-ignore lint/suspicious/noConfusingVoidType: such a rule may simply call a function that returns nothing
export type Selected = Register | void;

/** Rules for the nodes of some types. */
export type Rules = RuleFamily<Code, Selected>;

type Maker<Result> = SelectionRuleMaker<Code, Result, keyof typeof NODE_TESTS, Feature | "64bit">;

/** Makes a rule that selects a node. */
export const rule = selectionRule as Maker<Selected>;

/** Makes a rule that puts an `i1` into the flags, and gives the condition under which it is true. */
export const flagRule = selectionRule as Maker<number>;
