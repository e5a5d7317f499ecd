// `asm goto`. Each label becomes a stub inside the statement, which leaves the label's number in one more output, and a
// `switch` on that follows. So no instruction with results ends a machine block.
import {
  AttributeSet,
  Builder,
  type CallBranchInstruction,
  constants,
  type InlineAssembly,
  type SwitchInstruction,
  types,
  unsupported,
  type Value,
} from "@ordo/core";
import type { LabelStubs, Legality } from "../description/legality.ts";

/** `$$`, or an operand's number with any modifier. */
const OPERANDS = /\$(?:\$|(\d+)|\{(\d+)(:\w+)?\})/g;

const labelNamed = (suffix: number | string): string => `\${:private}goto\${:uid}_${suffix}`;

/** The statement without labels. Its new output follows the others, and is 0 if the text runs off its end. */
function withStubs(assembly: InlineAssembly, { assign, jump }: LabelStubs): InlineAssembly {
  const all = assembly.constraints === "" ? [] : assembly.constraints.split(",");
  const output = all.findLastIndex((constraint) => constraint[0] === "=") + 1;
  const labels: number[] = [];
  const numbers = all.map((constraint, i) => {
    if (constraint[0] === "!") labels.push(i);
    return i < output ? i : i + 1 - labels.length;
  });
  const body = assembly.text.replace(OPERANDS, (whole, plain?: string, braced?: string, modifier = "") => {
    const number = Number(plain ?? braced);
    if (all[number] === undefined) return whole;
    return all[number][0] === "!" ? labelNamed(number) : `\${${numbers[number]}${modifier}}`;
  });
  const end = labelNamed("end");
  const stubs = labels.flatMap((label, i) => [jump(end), `${labelNamed(label)}:`, assign(`$${output}`, i + 1)]);
  const kept = all.toSpliced(output, 0, "=r").filter((constraint) => constraint[0] !== "!");
  const text = [body, assign(`$${output}`, 0), ...stubs, `${end}:`].join("\n");
  return { ...assembly, text, constraints: kept.join(), hasSideEffects: true };
}

/** Replaces a `callbr`, and returns the `switch` that takes over its edges. */
export function expandAssemblyBranch(branch: CallBranchInstruction, { labelStubs }: Legality): SwitchInstruction {
  if (labelStubs === undefined) throw unsupported("asm goto", branch.function);
  const { type, functionType, attributes, successors } = branch;
  const outputs = type.kind === "struct" ? type.fields : type.kind === "void" ? [] : [type];
  const result = outputs.length === 0 ? types.i32 : types.struct([...outputs, types.i32]);
  const builder = new Builder(branch);
  const call = builder.call(constants.assembly(withStubs(branch.callee.assembly, labelStubs)), branch.arguments, {
    type: types.function(result, functionType.parameters),
    attributes: attributes.withResult(AttributeSet.empty),
  });
  if (branch.hasUses) {
    const members = outputs.map((_, i) => builder.extractValue(call, [i]));
    const insert = (whole: Value, member: Value, i: number): Value => builder.insertValue(whole, member, [i]);
    branch.replaceAllUsesWith(type.kind === "struct" ? members.reduce(insert, constants.poison(type)) : members[0]);
  }
  const taken = outputs.length === 0 ? call : builder.extractValue(call, [outputs.length]);
  const cases = successors.slice(1).map((target, i) => [i + 1, target] as const);
  const dispatch = builder.switch(taken, successors[0], cases);
  branch.erase();
  return dispatch;
}
