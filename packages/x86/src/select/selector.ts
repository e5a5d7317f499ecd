// The rules of x86, in the order in which they are tried, and the selector that applies them to one function.
import { type RuleVocabulary, type Selection, SelectionRules, type Selector } from "@ordo/codegen";
import { type DagNode, unsupported } from "@ordo/core";
import { Callee } from "../abi/callee.ts";
import { selectCall } from "../abi/calls.ts";
import { selectTailCall } from "../abi/tail-calls.ts";
import type { Feature } from "../description/features.ts";
import type { InstructionSet } from "../machine/opcodes.ts";
import { ARITHMETIC } from "./arithmetic.ts";
import { ATOMICS } from "./atomics.ts";
import { BITS } from "./bits.ts";
import { CARRIES } from "./carries.ts";
import { INTEGER_CHOICES, OTHER_CHOICES } from "./choices.ts";
import { Code } from "./code.ts";
import { COMPARISONS, CONDITIONS, conditionLeftBy, testBoolean } from "./comparisons.ts";
import { CONTROL } from "./control.ts";
import { EXTENSIONS, noteExtension } from "./extensions.ts";
import { FLOAT_CONVERSIONS, FLOATS } from "./floats.ts";
import { FUSED } from "./fused.ts";
import { selectInlineAssembly } from "./inline-assembly.ts";
import { NAMED } from "./intrinsics.ts";
import { MEMORY } from "./memory.ts";
import { NODE_TESTS } from "./node-tests.ts";
import { clearCarries, ROWS } from "./rows.ts";
import { type Rules, rule, type Selected } from "./rule.ts";
import { STACK } from "./stack.ts";
import { SYMBOLS } from "./symbols.ts";
import { VECTOR_ARITHMETIC } from "./vectors/arithmetic.ts";
import { VECTOR_COMPARISONS } from "./vectors/comparisons.ts";
import { VECTOR_CONVERSIONS } from "./vectors/conversions.ts";
import { LANES } from "./vectors/lanes.ts";
import { widthOfVector } from "./vectors/operands.ts";
import { VECTOR_SHIFTS } from "./vectors/shifts.ts";
import { SHUFFLES } from "./vectors/wide-shuffles.ts";
import { X87 } from "./x87.ts";

const CALLS: Rules = {
  on: ["any"],
  rules: {
    call: rule("call|invoke", (code, { node }) => selectCall(code, node)),
    assembly: rule("asm", (code, { node }) => selectInlineAssembly(code, node)),
  },
};

/** Every family of rules. */
// biome-ignore format: one group a line
export const FAMILIES: readonly Rules[] = [
  MEMORY, ATOMICS, STACK, SYMBOLS, CONTROL, CALLS,
  BITS, ARITHMETIC, ROWS, CARRIES, COMPARISONS, INTEGER_CHOICES, EXTENSIONS,
  X87, FUSED, FLOATS, FLOAT_CONVERSIONS, OTHER_CHOICES,
  VECTOR_ARITHMETIC, VECTOR_SHIFTS, VECTOR_COMPARISONS, VECTOR_CONVERSIONS, LANES, SHUFFLES,
  NAMED,
];

/** The width of a pure node is that of its result or its operand. Any other says the width of each instruction. */
function widthOfNode({ isChained, type, operand0 }: DagNode): 0 | 256 {
  return isChained ? 0 : widthOfVector(type) || (operand0 === null ? 0 : widthOfVector(operand0.type));
}

/** The selector of one function. */
class X86Selector implements Selector {
  private readonly code: Code;
  private readonly rules: SelectionRules<Code, Selected>;
  private readonly callee: Callee;
  private readonly hasWideVectors: boolean;

  constructor(code: Code, rules: SelectionRules<Code, Selected>) {
    this.code = code;
    this.rules = rules;
    this.callee = new Callee(code);
    this.hasWideVectors = code.has("avx");
  }

  enter(): void {
    this.callee.enter();
  }

  select(node: DagNode): void {
    const { code } = this;
    const { type } = node;
    if (this.hasWideVectors) code.vectorWidth = widthOfNode(node);
    const value = this.rules.apply(code, node, code.selection.noteRule);
    if (value === null) this.selectWithCallee(node);
    else if (value !== undefined && value >= 0) code.assign(code.define(node), value);
    if (type.kind === "int" && type.bits <= 32) noteExtension(code, node);
  }

  /** Selects the nodes that depend on how the function itself was called. */
  private selectWithCallee(node: DagNode): void {
    if (node.kind === "ret") this.callee.leave(node);
    else if (node.kind === "tailcall") selectTailCall(this.code, node, this.callee);
    else if (node.kind === "vastart") this.callee.startList(node);
    else throw unsupported(`${node.kind} of ${node.type}`, this.code.function.source);
  }

  restoreFlags(value: DagNode): void {
    if (value.type.bits > 1) clearCarries(this.code, value);
    else testBoolean(this.code, this.code.use(value), conditionLeftBy(value));
  }
}

/** Makes the selectors of one subtarget, which share its decision trees. */
export function selectorsFor(set: InstructionSet): (selection: Selection) => Selector {
  const vocabulary: RuleVocabulary<Code> = {
    tests: NODE_TESTS,
    hasFeature: (name) => (name === "64bit" ? set.wordBits === 64 : set.features.has(name as Feature)),
  };
  const rules = new SelectionRules(FAMILIES, vocabulary);
  const conditions = new SelectionRules([CONDITIONS], vocabulary);
  return (selection) => new X86Selector(new Code(selection, set, conditions), rules);
}
