// Links objects and archives into one module, of one of two kinds:
//
// - With `-lc`, or a `_start` of its own, it is a WASI command. Every function must be defined, unless its object names
//   the host module that it comes from.
// - Otherwise it is for a host to call. It exports what its own objects define, and imports what they only declare. If
//   it has constructors, the host calls `_initialize` first.
import { runtimeHelpers } from "@ordo/codegen";
import { CompileError, type DataLayout, type LinkContext, type LinkInput, types } from "@ordo/core";
import { Image, LINKER } from "./image.ts";
import { type Chunk, newChunk, SymbolFlag, type WasmSymbol } from "./read.ts";
import { Resolution } from "./resolution.ts";
import { type Export, writeModule } from "./write.ts";

const SYSTEM_FOLDERS = ["/usr/lib/wasm32-wasi", "/usr/lib/wasm32-wasip1", "/usr/share/wasi-sysroot/lib/wasm32-wasi"];
const NO_PARAMETERS_OR_RESULTS = "\x60\0\0";
const [CALL, DROP, END] = [0x10, 0x1a, 0x0b];

function findFile(name: string, shownAs: string, context: LinkContext): LinkInput {
  const folders = [...(context.libraryPaths ?? []), ...SYSTEM_FOLDERS];
  for (const folder of folders) {
    const bytes = context.readFile(`${folder}/${name}`);
    if (bytes !== undefined) return { name: `${folder}/${name}`, bytes };
  }
  const notes = [`searched ${folders.join(", ")}`, "add its folder with -L"];
  throw new CompileError(`cannot find ${shownAs} for WebAssembly`, { notes });
}

/** A function that calls each of `callees`, and drops what they return. */
function sequenceOf(callees: readonly WasmSymbol[]): Chunk {
  const code = [0];
  const relocations = callees.map((referent) => {
    const offset = code.push(CALL);
    const resultCount = (referent.chunk ?? referent.imported)!.signature.charCodeAt(2);
    code.push(0, 0, 0, 0, 0, ...new Array(resultCount).fill(DROP));
    return { type: 0, offset, referent, addend: 0 };
  });
  return {
    ...newChunk("function", Uint8Array.from([...code, END]), LINKER),
    relocations,
    signature: NO_PARAMETERS_OR_RESULTS,
  };
}

function resolve(resolution: Resolution, context: LinkContext, layout: DataLayout): void {
  for (let helpers = runtimeHelpers(resolution.search(), layout, types.i64); helpers !== undefined; ) {
    helpers.triple = context.triples[0] ?? "wasm32-unknown-unknown";
    resolution.add({ name: "the run-time helpers", bytes: context.compile(helpers) });
    helpers = runtimeHelpers(resolution.search(), layout, types.i64);
  }
}

/** The function that a host starts with, if there is any need of one. */
function defineEntry(resolution: Resolution): [string, WasmSymbol] | undefined {
  const constructors = resolution.constructors.toSorted((a, b) => a.priority - b.priority).map(({ symbol }) => symbol);
  const isCalled = resolution.symbols.some(({ name }) => name === "__wasm_call_ctors");
  const construct = resolution.define("__wasm_call_ctors", sequenceOf(constructors));
  const [start, destruct] = ["_start", "__wasm_call_dtors"].map((name) => resolution.definitionNamed(name));
  if (start === undefined) return constructors.length > 0 && !isCalled ? ["_initialize", construct] : undefined;
  // Older start-up code leaves it to the linker to call the constructors and the destructors.
  if (isCalled) return ["_start", start];
  return [
    "_start",
    resolution.define("_start.command", sequenceOf([construct, start, ...(destruct ? [destruct] : [])])),
  ];
}

/** The `link` of the target, whose data layout is `layout`. */
export function linkWasm(inputs: readonly LinkInput[], context: LinkContext, layout: DataLayout): Uint8Array {
  const { libraries = [], nostdlib, rdynamic } = context;
  if (context.shared || context.rpath?.length)
    throw new CompileError(
      "WebAssembly has no shared libraries here: a module that has no `main` exports its functions",
    );
  const resolution = new Resolution();
  const offered = inputs.flatMap((input) => resolution.add(input));
  for (const name of libraries)
    resolution.add(findFile(name[0] === ":" ? name.slice(1) : `lib${name}.a`, `the library -l${name}`, context));
  const hasMain = offered.some(({ name }) => /^(?:main|__main_argc_argv|__main_void|__original_main)$/.test(name));
  if (libraries.includes("c") && hasMain && !nostdlib && resolution.definitionNamed("_start") === undefined) {
    resolution.add(findFile("crt1-command.o", "the start-up code crt1-command.o", context));
    resolution.search("__wasm_call_dtors");
  }
  resolve(resolution, context, layout);

  const entry = defineEntry(resolution);
  const isCommand = entry?.[0] === "_start";
  const exported = new Map<string, WasmSymbol>();
  for (const symbol of isCommand && !rdynamic ? [] : offered)
    exported.set(symbol.name, resolution.definitionOf(symbol)!);
  for (const symbol of resolution.symbols)
    if (symbol.chunk && symbol.flags & SymbolFlag.Exported)
      exported.set(symbol.exportName ?? symbol.name, resolution.definitionOf(symbol)!);
  if (entry !== undefined) exported.set(...entry);
  if (exported.has("memory"))
    throw new CompileError("'memory' cannot be exported, since the module's memory has that name");
  const pinned = resolution.symbols
    .filter(({ flags }) => flags & SymbolFlag.NoStrip)
    .flatMap((symbol) => symbol.chunk ?? []);
  const roots = [...exported.values()]
    .map(({ chunk }) => chunk!)
    .concat(
      pinned,
      resolution.chunks.filter(({ isRetained }) => isRetained),
    );

  const image = new Image(resolution, roots, !isCommand);
  if (!isCommand && !exported.has("__heap_base"))
    exported.set("__heap_base", { kind: "data", name: "__heap_base", flags: 0, file: LINKER });
  const exports = [...exported].map(([name, symbol]): Export => {
    const index = symbol.kind === "data" ? image.addressGlobal(symbol) : image.places.get(symbol.chunk!)!;
    return { name, kind: symbol.kind === "function" ? "function" : "global", index };
  });
  return writeModule(image, [{ name: "memory", kind: "memory", index: 0 }, ...exports]);
}
