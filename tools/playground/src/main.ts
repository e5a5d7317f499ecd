// The page. Every change of the text or the settings starts a job, and the worker's reports fill the views.
import examples from "playground:examples";
import type { OptimizationLevel } from "@ordo/core";
import { Compiler } from "./compiler.ts";
import { Editor } from "./editor.ts";
import type { PassChoice, Report, View } from "./messages.ts";

/** How long typing must pause before a job starts, in milliseconds. */
const TYPING_PAUSE = 300;
const TEXT_VIEWS = ["ir", "assembly", "output"] as const;

const element = <T extends HTMLElement>(id: string): T => document.getElementById(id) as T;
const [example, level, target] = ["example", "level", "target"].map(element<HTMLSelectElement>);
const [passes, status, error] = ["passes", "status", "error"].map(element<HTMLElement>);
const steps = element<HTMLIFrameElement>("steps");

const compiler = new Compiler(receive);
const editor = new Editor(element("editor"), () => startAfter(TYPING_PAUSE));
let pending: number | undefined;
/** The views that the running job has written to. Until it does, each keeps what the job before left. */
const fresh = new Set<View>();

function startAfter(delay: number): void {
  status.textContent = "Working…";
  clearTimeout(pending);
  pending = setTimeout(start, delay);
}

function start(): void {
  pending = undefined;
  // The worker has not said yet which targets there are.
  if (target.value === "") return;
  fresh.clear();
  error.textContent = "";
  editor.clearError();
  const changed = [...passes.querySelectorAll("input")].filter((box) => box.checked !== box.defaultChecked);
  const [enable, disable] = [true, false].map((isOn) =>
    changed.filter(({ checked }) => checked === isOn).map(({ name }) => name),
  );
  compiler.run({
    text: editor.text,
    level: Number(level.value) as OptimizationLevel,
    triple: target.value,
    enable,
    disable,
  });
}

function checkboxFor({ name, description, isOptIn }: PassChoice): HTMLElement {
  const label = Object.assign(document.createElement("label"), { title: description });
  label.append(
    Object.assign(document.createElement("input"), { type: "checkbox", name, defaultChecked: !isOptIn }),
    name,
  );
  return label;
}

function showSteps(page: string): void {
  const chosen = steps.contentWindow?.location.hash ?? "";
  steps.onload = () => {
    if (steps.contentDocument?.getElementById(chosen.slice(1)))
      steps.contentWindow!.location.replace(`about:srcdoc${chosen}`);
  };
  // Without a base of its own, the links to its functions would lead to this page.
  const additions = '<base href="about:srcdoc"><style>:root { color-scheme: light } h1 { display: none }</style>';
  steps.srcdoc = page.replace("</style>", `</style>${additions}`);
}

function receive(report: Report): void {
  switch (report.kind) {
    case "ready":
      if (target.length > 0) return;
      target.append(
        ...report.triples.map((triple) => new Option(triple.split("-")[0], triple, false, triple.startsWith("x86_64"))),
      );
      passes.append(...report.passes.map(checkboxFor));
      startAfter(0);
      break;
    case "view":
      if (report.view === "steps") showSteps(report.text);
      else if (fresh.has(report.view)) element(report.view).append(report.text);
      else element(report.view).textContent = report.text;
      fresh.add(report.view);
      break;
    case "error":
      error.textContent = report.text;
      // The place is one in the text as it was.
      if (report.location !== undefined && pending === undefined) editor.markError(report.message, report.location);
      break;
    case "done":
      for (const view of TEXT_VIEWS) if (!fresh.has(view)) element(view).textContent = "";
      if (!fresh.has("steps")) steps.srcdoc = "";
      if (pending === undefined) status.textContent = error.textContent ? "Failed" : "Done";
  }
}

function showExample(): void {
  editor.text = examples[example.selectedIndex].text;
}

example.append(...examples.map(({ name }) => new Option(name)));
example.addEventListener("change", showExample);
for (const control of [level, target, passes]) control.addEventListener("change", () => startAfter(0));
element("tabs").addEventListener("change", (event) => {
  for (const view of ["steps", ...TEXT_VIEWS]) element(view).hidden = view !== (event.target as HTMLInputElement).value;
});
showExample();
