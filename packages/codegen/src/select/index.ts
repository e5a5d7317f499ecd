export { type AssemblyText, fillInAssembly, type OperandSpelling, spellSymbol } from "./assembly-template.ts";
export {
  type RuleFamily,
  type RuleVocabulary,
  type SelectionRule,
  type SelectionRuleMaker,
  SelectionRules,
  selectionRule,
} from "./rules.ts";
export type { Selection, Selector, Signature } from "./selection.ts";
