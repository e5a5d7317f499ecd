// Drawing control-flow graphs and DAGs as SVG, from their text.
import dagre from "@dagrejs/dagre";
import { html, type Markup } from "./markup.ts";

/** Labels by the name of their node, and edges by the names of their ends. */
interface Graph {
  readonly labels: Map<string, string>;
  readonly edges: (readonly [from: string, to: string, isChain?: boolean])[];
}

const MAX_NODES = 200;
const MAX_LABEL = 40;
const CHARACTER_WIDTH = 7.3;
const NODE_HEIGHT = 22;

function draw({ labels, edges }: Graph): Markup {
  if (labels.size > MAX_NODES) return html`<p>The graph has ${labels.size} nodes, too many to draw.</p>`;
  const layout = new dagre.graphlib.Graph().setGraph({ ranksep: 26, nodesep: 14, marginx: 6, marginy: 6 });
  // Names from the input may be those of an object's own properties, so nodes go by number.
  const numbers = new Map([...labels.keys()].map((name, number) => [name, `${number}`]));
  for (const [name, text] of labels) {
    const label = text.length > MAX_LABEL ? `${text.slice(0, MAX_LABEL - 1)}…` : text;
    layout.setNode(numbers.get(name)!, { label, width: 14 + label.length * CHARACTER_WIDTH, height: NODE_HEIGHT });
  }
  for (const [from, to, isChain] of edges) {
    if (numbers.has(from) && numbers.has(to)) layout.setEdge(numbers.get(from)!, numbers.get(to)!, { isChain });
  }
  dagre.layout(layout);
  const lines = layout.edges().map((edge: { v: string; w: string }) => {
    const { points, isChain } = layout.edge(edge);
    const path = points.map(({ x, y }: { x: number; y: number }) => `${Math.round(x)},${Math.round(y)}`).join(" ");
    return html`<polyline class="${isChain ? "chain" : ""}" points="${path}"/>`;
  });
  const boxes = layout.nodes().map((name: string) => {
    const { x, y, width, height, label = "" } = layout.node(name);
    return html`<rect x="${x - width / 2}" y="${y - height / 2}" width="${width}" height="${height}" rx="4"/><text x="${x}" y="${y}">${label}</text>`;
  });
  const { width = 0, height = 0 } = layout.graph();
  return html`<svg width="${Math.ceil(width) + 20}" height="${Math.ceil(height)}">${lines}${boxes}</svg>`;
}

/** The control-flow graph of a function in the IR's text. */
export function drawControlFlow(text: string): Markup {
  const graph: Graph = { labels: new Map(), edges: [] };
  let block = "(entry)";
  for (const line of text.split("\n").slice(1, -2)) {
    block = /^(\S.*):$/.exec(line)?.[1] ?? block;
    graph.labels.set(block, block);
    for (const [, target] of line.matchAll(/\blabel %("[^"]*"|[-\w$.]+)/g)) graph.edges.push([block, target]);
  }
  return draw(graph);
}

/** A block's DAG from its text, in which `^` marks a chain. */
export function drawDag(text: string): Markup {
  const graph: Graph = { labels: new Map(), edges: [] };
  for (const [, name, label, operands] of text.matchAll(/^ {2}(t\d+) = (.*?)((?:,? \^?t\d+)*)$/gm)) {
    graph.labels.set(name, label);
    for (const [, mark, operand] of operands.matchAll(/(\^?)(t\d+)/g)) graph.edges.push([operand, name, mark !== ""]);
  }
  return draw(graph);
}
