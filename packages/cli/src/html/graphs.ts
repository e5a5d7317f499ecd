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
const MARGIN = 6;

function draw({ labels, edges }: Graph): Markup {
  if (labels.size > MAX_NODES) return html`<p>The graph has ${labels.size} nodes, too many to draw.</p>`;
  const layout = new dagre.graphlib.Graph().setGraph({ ranksep: 26, nodesep: 14, marginx: MARGIN, marginy: MARGIN });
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
  // The size that the layout states covers the boxes, and a back edge may pass outside them all.
  const { width = 0, height = 0 } = layout.graph();
  const bounds = { left: 0, top: 0, right: width, bottom: height };
  for (const { x, y } of layout.edges().flatMap((edge: { v: string; w: string }) => layout.edge(edge).points)) {
    bounds.left = Math.min(bounds.left, x - MARGIN);
    bounds.top = Math.min(bounds.top, y - MARGIN);
    bounds.right = Math.max(bounds.right, x + MARGIN);
    bounds.bottom = Math.max(bounds.bottom, y + MARGIN);
  }
  const box = [bounds.left, bounds.top, bounds.right - bounds.left, bounds.bottom - bounds.top].map(Math.ceil);
  return html`<svg viewBox="${box.join(" ")}" width="${box[2]}" height="${box[3]}">${lines}${boxes}</svg>`;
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
