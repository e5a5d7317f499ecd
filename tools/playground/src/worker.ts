// Compiles and runs, apart from the page, which can end it at any time.
import plugins from "playground:plugins";
import { describeCompilation } from "@ordo/cli/page";
import { CompileError } from "@ordo/core";
import { compile, type Manifest, type Options, runProgram, type Source } from "@ordo/driver";
import type { Job, Report, View } from "./messages.ts";

const report = (message: Report): void => postMessage(message);
const show = (view: View, text: string): void => report({ kind: "view", view, text });

/** A program that prints without end must not fill the page's memory. */
const MAX_OUTPUT_BYTES = 100_000;

/** Every engine that can run the page has SIMD128, and without it the vectorizers would have nothing to show. */
const WASM: Options = { triple: "wasm32", features: "+simd128" };

const asCompileError = (error: unknown): CompileError =>
  error instanceof CompileError ? error : new CompileError(String(error));

/** Runs the program as WebAssembly, whatever the target is. What stops it is part of its output. */
async function run(input: Source, options: Options): Promise<void> {
  const decoder = new TextDecoder();
  let size = 0;
  const write = (bytes: Uint8Array): void => {
    size += bytes.length;
    if (size > MAX_OUTPUT_BYTES) throw new CompileError(`the program was stopped after ${MAX_OUTPUT_BYTES} bytes`);
    show("output", decoder.decode(bytes, { stream: true }));
  };
  show("output", "");
  try {
    const status = await runProgram(await compile(input, { ...options, ...WASM }), { write });
    show("output", `\n[exit status ${status}]`);
  } catch (error) {
    show("output", `\n${asCompileError(error).format()}`);
  }
}

async function perform({ text, ...settings }: Job): Promise<void> {
  const input = { name: "input.ll", text };
  const options: Options = { ...settings, ...(settings.triple.startsWith("wasm32") && WASM), plugins, log: () => {} };
  show("ir", await compile(input, { ...options, emit: "ir" }));
  show("assembly", await compile(input, { ...options, emit: "assembly" }));
  show("steps", await describeCompilation([input], options, true));
  await run(input, options);
}

addEventListener("message", async ({ data }: MessageEvent<Job>) => {
  try {
    await perform(data);
  } catch (error) {
    const fault = asCompileError(error);
    report({ kind: "error", message: fault.message, text: fault.format(), location: fault.location });
  }
  report({ kind: "done" });
});

const manifests = plugins.map(({ manifest }) => manifest as Manifest);
report({
  kind: "ready",
  passes: manifests
    .flatMap(({ passes = [], rules = [], dagPasses = [], machinePasses = [] }) => [
      ...passes,
      ...rules,
      ...dagPasses,
      ...machinePasses,
    ])
    .filter(({ stages = [], level }) => stages.length > 0 && level !== 0)
    .map(({ name, description, optIn = false }) => ({ name, description, isOptIn: optIn }))
    .sort((a, b) => a.name.localeCompare(b.name, "en")),
  triples: manifests.flatMap(({ targets = [] }) => targets.map(({ triples }) => triples[0])),
});
