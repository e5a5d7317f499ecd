// The page of `-print-html`: a list of the functions, and for the chosen one a row of columns, one for each step that
// changed it. The page has no script and loads nothing: a function is chosen by a link to its section.
import { compile, type Linkable, type Options, type Snapshot } from "@ordo/driver";
import { diffArrays } from "diff";
import { drawControlFlow, drawDag } from "./graphs.ts";
import { html, Markup } from "./markup.ts";

const STYLE = new Markup(`
:root { color-scheme: light dark; font: 14px system-ui, sans-serif }
nav { display: flex; flex-wrap: wrap; gap: 2px 14px; max-height: 9em; overflow-y: auto; font: 1em/1.6 monospace }
nav a { text-decoration: none }
body > svg { position: absolute }
section:not(:target) { display: none }
main:not(:has(:target)) > section:first-child { display: block }
section { scroll-margin-top: 100vh }
h2 { font-family: monospace; overflow-wrap: anywhere }
.steps { display: flex; gap: 6px; align-items: flex-start; overflow-x: auto; padding-bottom: 12px }
.steps > details { flex: none; border: 1px solid #8886; border-radius: 6px; padding: 6px 8px }
.steps > details:not([open]) > summary { writing-mode: vertical-lr }
summary { cursor: pointer; font-weight: 600 }
details details summary { font-weight: 400 }
pre, text { font: 12px monospace }
pre { max-width: 110ch; overflow-x: auto }
ins, del { display: block; width: max-content; min-width: 100%; text-decoration: none }
ins { background: #2da44e33 }
del { background: #cf222e26; opacity: .7 }
rect { fill: Canvas; stroke: #888 }
text { fill: CanvasText; text-anchor: middle; dominant-baseline: central }
polyline { fill: none; stroke: #888; marker-end: url(#arrow) }
polyline.chain { stroke: #2f81f7; stroke-dasharray: 4 3 }
`);

/** Past this many changed lines a listing is shown unmarked, which bounds the time of a comparison. */
const MAX_EDITS = 2000;

/** Metadata and attribute groups are numbered as they are met, so a change in one place renumbers those in others. */
const withoutNumbers = (text: string): string => text.replace(/("[^"\n]*")|([!#])\d+/g, "$1$2");

const linesOf = (text: string): string[] => text.split(/(?<=\n)/);

function listing(text: string, previous: string | undefined): Markup {
  const comparable = (whole: string): string[] => linesOf(withoutNumbers(whole));
  const changes = previous && diffArrays(comparable(previous), comparable(text), { maxEditLength: MAX_EDITS });
  if (!changes) return html`<pre>${text}</pre>`;
  const [before, after] = [previous, text].map(linesOf);
  let [old, current] = [0, 0];
  const parts = changes.map(({ count, added, removed }) => {
    const lines = removed ? before.slice(old, old + count) : after.slice(current, current + count);
    if (!added) old += count;
    if (!removed) current += count;
    return added ? html`<ins>${lines}</ins>` : removed ? html`<del>${lines}</del>` : lines;
  });
  return html`<pre>${parts}</pre>`;
}

const column = (title: string, contents: Markup, isOpen: boolean): Markup =>
  html`<details${isOpen ? " open" : ""}><summary>${title}</summary>${contents}</details>`;

function columnsOf(snapshots: readonly Snapshot[], assembly: string | undefined): Markup[] {
  const previous = new Map<Snapshot["unit"], string>();
  const dagSteps = new Set<string>();
  const columns = snapshots.flatMap(({ step, unit, text }) => {
    if (unit === "dag") {
      if (dagSteps.has(step)) return [];
      dagSteps.add(step);
      const blocks = snapshots.filter((other) => other.unit === "dag" && other.step === step);
      return column(
        `DAG: ${step}`,
        html`${blocks.map((dag) => html`<pre>${dag.text}</pre>${drawDag(dag.text)}`)}`,
        false,
      );
    }
    const before = previous.get(unit);
    if (before !== undefined && withoutNumbers(text) === withoutNumbers(before)) return [];
    previous.set(unit, text);
    const graph =
      unit === "function" ? html`<details open><summary>Control flow</summary>${drawControlFlow(text)}</details>` : "";
    return column(step, html`${listing(text, before)}${graph}`, step === "input");
  });
  return assembly === undefined ? columns : [...columns, column("assembly", listing(assembly, undefined), true)];
}

/** A function's part of a module's assembly, or all of it if that cannot be told apart. */
function assemblyOf(name: string, assembly: string): string {
  const start = Math.max(assembly.indexOf(`\n${name}:\n`), assembly.indexOf(`\n"${name}":\n`));
  const end = assembly.indexOf("\n\t.size", start);
  return start < 0 || end < 0 ? assembly : assembly.slice(start + 1, end);
}

/** A function, and its steps. */
interface Section {
  readonly name: string;
  readonly columns: readonly Markup[];
}

async function sectionsOf(input: Linkable, options: Options, generatesCode: boolean): Promise<Section[]> {
  const byFunction = new Map<string, Snapshot[]>();
  const onSnapshot = (snapshot: Snapshot): void => {
    if (byFunction.get(snapshot.functionName)?.push(snapshot) === undefined)
      byFunction.set(snapshot.functionName, [snapshot]);
  };
  // This run only feeds the page. The one that follows makes the output, and does the counting and logging.
  const quiet = { ...options, statistics: undefined, timings: undefined, log: (): void => {}, onSnapshot };
  const text = await compile(input, { ...quiet, emit: generatesCode ? "assembly" : "ir" });
  return [...byFunction].map(([name, snapshots]) => {
    const isCompiled = snapshots.some(({ unit }) => unit === "machine");
    return { name, columns: columnsOf(snapshots, isCompiled ? assemblyOf(name, text) : undefined) };
  });
}

/** Compiles the IR among the inputs, and returns the page that shows how. */
export async function describeCompilation(
  inputs: readonly Linkable[],
  options: Options,
  generatesCode: boolean,
): Promise<string> {
  const sections: Section[] = [];
  for (const input of inputs) {
    if (typeof input === "string" || !("bytes" in input))
      sections.push(...(await sectionsOf(input, options, generatesCode)));
  }
  return html`<!doctype html>
<html lang="en"><meta charset="utf-8"><title>Ordo: pass by pass</title>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>${STYLE}</style>
<svg width="0" height="0"><marker id="arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="7" markerHeight="7" orient="auto"><path d="M0 0L8 4L0 8z" fill="#888"/></marker></svg>
<h1>Pass by pass</h1>
<p>Choose a function. Each column is a step that changed it. Click one to open it.</p>
<nav>${sections.map(({ name }, i) => html`<a href="#function-${i}">@${name}</a>`)}</nav>
<main>${sections.map(({ name, columns }, i) => html`<section id="function-${i}"><h2>@${name}</h2><div class="steps">${columns}</div></section>`)}</main>
</html>
`.source;
}
