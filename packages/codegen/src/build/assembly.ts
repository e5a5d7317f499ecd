// Inline assembly: its constraint string is parsed, and its operands are split into legal parts. What a constraint's
// letters mean is left to the target.
import {
  type AssemblyOperand,
  type Call,
  type Dag,
  type DagNode,
  elementType,
  type InlineAssembly,
  type Type,
  types,
} from "@ordo/core";
import { consumeParts, describeParts, PLAIN, produceParts } from "./abi.ts";
import type { BlockBuilder } from "./builder.ts";

const CONSTRAINT = /^(=?)([&*%]*)(.*)$/s;
const CODE = /\{[^}]*\}|\^..|@\d[^|]*|\d+|[^|]/gs;

/** A template may name any global with an offset, even one whose address the code would have to fetch. */
function asSymbol(dag: Dag, node: DagNode): DagNode {
  if (node.kind !== "add" || node.operand0.kind !== "global") return node;
  const offset = node.operand0.immediate + node.operand1.small;
  return (offset | 0) === offset ? dag.global(node.operand0.global, offset | 0) : node;
}

/** Builds a call of inline assembly. */
export function buildAssembly(builder: BlockBuilder, call: Call, assembly: InlineAssembly): void {
  const { context, values, memory } = builder;
  const { dag } = context;
  const inputs = [dag.entry];
  const resultTypes: Type[] = [];
  const operands: AssemblyOperand[] = [];
  const clobbers: string[] = [];
  let nextArgument = 0;
  let nextResult = 0;
  const outputCount = assembly.constraints.match(/(^|,)=(?!&?\*)/g)?.length ?? 0;
  for (const constraint of assembly.constraints === "" ? [] : assembly.constraints.split(",")) {
    if (constraint.startsWith("~")) {
      clobbers.push(constraint.slice(1).replace(/^\{|\}$/g, ""));
      continue;
    }
    const [, output, modifiers, text] = CONSTRAINT.exec(constraint)!;
    const isIndirect = modifiers.includes("*");
    const isResult = output !== "" && !isIndirect;
    const argument = isResult || nextArgument >= call.argumentCount ? undefined : call.operand(nextArgument++);
    const source = !isResult ? argument?.type : outputCount > 1 ? elementType(call.type, nextResult++) : call.type;
    if (source === undefined || source === types.void) {
      throw context.unsupported(`inline assembly whose constraints "${assembly.constraints}" do not fit its type`);
    }
    const partTypes = describeParts(context, source, PLAIN, "producer", false, []).map((part) => part.type);
    const codes = (text.match(CODE) ?? []).map((code) => code.replace(/^\^|^@\d/, ""));
    const tie = codes.find((code) => /^\d/.test(code));
    operands.push({
      isOutput: output !== "",
      codes: codes.filter((code) => !/^\d/.test(code)),
      tiedTo: tie === undefined ? -1 : Number(tie),
      isEarlyClobber: modifiers.includes("&"),
      isIndirect,
      source,
      types: partTypes,
      start: isResult ? resultTypes.length : inputs.length,
    });
    if (argument === undefined) resultTypes.push(...partTypes);
    else for (const leaf of values.leaves(argument)) produceParts(context, asSymbol(dag, leaf), PLAIN, inputs);
  }
  inputs[0] = memory.flush();
  const node = memory.advance(
    dag.nodeOf("asm", resultTypes[0] ?? types.void, inputs, 0, { ...assembly, operands, clobbers }),
  );
  if (!call.hasUses) return;
  const results: DagNode[] = resultTypes.map((type, i) => dag.result(node, i, type));
  values.defineLeaves(call, consumeParts(context, call.type, PLAIN, results, 0));
}
