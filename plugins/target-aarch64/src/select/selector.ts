// The rules, in the order in which they are tried, and the selector that applies them to one function.
import { type Selection, SelectionRules, type Selector } from "@ordo/codegen";
import { unsupported } from "@ordo/core";
import { enter } from "../abi/calls.ts";
import type { Restrictions } from "../legality.ts";
import { Code, NODE_TESTS } from "./code.ts";
import { CONDITIONS, restoreFlags } from "./conditions.ts";
import { CONTROL } from "./control.ts";
import { FLOATS } from "./floats.ts";
import { INTEGERS } from "./integers.ts";
import { MEMORY } from "./memory.ts";
import { LANES, VECTORS } from "./vectors.ts";

const RULES = new SelectionRules([MEMORY, CONTROL, CONDITIONS, INTEGERS, LANES, FLOATS, VECTORS], {
  tests: NODE_TESTS,
});

/** Makes the selector of one function. */
export function newSelector(selection: Selection, restrictions: Restrictions): Selector {
  const code = new Code(selection, restrictions);
  const { source } = selection.function;
  return {
    enter: () => enter(code),
    select(node) {
      const value = RULES.apply(code, node, selection.noteRule);
      if (value === null) throw unsupported(`${node.kind} of ${node.type} on AArch64`, source);
      if (value !== undefined) code.assign(selection.define(node), value);
    },
    restoreFlags: (value) => restoreFlags(code, value),
  };
}
