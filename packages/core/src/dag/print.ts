// A DAG as text and as a Graphviz graph. Nodes are named by their place in the topological order.
import { type Block, type Constant, quoteName } from "../ir/index.ts";
import type { DagGraph } from "./graph.ts";
import type { DagNode } from "./node.ts";

const blockName = (block: Block): string => `%${block.name === "" ? `bb${block.id}` : quoteName(block.name)}`;

function constantText(constant: Constant): string {
  if (constant.kind === "int") return `${constant.type.bits === 1 ? constant.value : constant.signed}`;
  if (constant.kind === "float") return `0x${constant.bits.toString(16)}`;
  return constant.kind === "aggregate" ? `<${constant.elements.map(constantText).join(", ")}>` : constant.kind;
}

function detailText(node: DagNode): string {
  const { detail } = node;
  if (detail === null) return "";
  if (typeof detail === "string") return detail;
  if (node.isConstant()) return constantText(node.constant);
  if (node.kind === "global") return `@${quoteName(node.global.name)}`;
  if (node.kind === "shufflevector") return `<${node.mask.join(", ")}>`;
  if (node.kind === "asm") return JSON.stringify(node.assembly.text);
  if (node.kind === "vaarg") return `${node.argumentType}`;
  if (node.kind === "call") return "";
  if (!("size" in detail)) return node.targets.map(blockName).join(" ");
  const words = [
    detail.isVolatile ? "volatile" : "",
    detail.ordering === "none" ? "" : detail.ordering,
    detail.operation ?? "",
    node.kind === "load" && detail.type !== node.type ? detail.extension : "",
    `${detail.type} align ${detail.align}`,
  ];
  return `[${words.filter((word) => word !== "").join(" ")}]`;
}

const NUMBERED = new Set(["register", "export", "slot", "result", "part"]);

function describe(node: DagNode): string {
  const immediate = node.immediate !== 0 || NUMBERED.has(node.kind) ? `#${node.immediate}` : "";
  const words = [node.kind, node.type.kind === "void" ? "" : `${node.type}`, detailText(node), immediate];
  return words.filter((word) => word !== "").join(" ");
}

/** @internal */
export function printDag(dag: DagGraph): string {
  const lines = dag.sort().map((node) => {
    const operands = node.operands.map((operand, i) => `${node.operandUse(i).isValue ? "" : "^"}t${operand.order}`);
    return `  t${node.order} = ${describe(node)} ${operands.join(", ")}`.trimEnd();
  });
  return `${blockName(dag.block)}:\n${lines.join("\n")}\n`;
}

const quoteForDot = (text: string): string => `"${text.replace(/["\\]/g, "\\$&").replace(/\p{Cc}/gu, " ")}"`;

/** @internal */
export function printDagAsGraphviz(dag: DagGraph): string {
  const lines = [
    `digraph ${quoteForDot(`${dag.block.function.name} ${blockName(dag.block)}`)} {`,
    "  node [shape=box];",
  ];
  for (const node of dag.sort()) {
    lines.push(`  t${node.order} [label=${quoteForDot(`t${node.order} = ${describe(node)}`)}];`);
    node.operands.forEach((operand, i) => {
      const isChain = !node.operandUse(i).isValue && node.kind !== "result";
      lines.push(`  t${operand.order} -> t${node.order} [${isChain ? "style=dashed, color=blue" : `headlabel=${i}`}];`);
    });
  }
  return `${lines.join("\n")}\n}\n`;
}
