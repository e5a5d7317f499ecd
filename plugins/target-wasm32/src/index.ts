import { DataLayout, type Target } from "@ordo/core";
import { classifyC } from "./abi.ts";
import { Compiler } from "./compile.ts";
import { SCALAR_COSTS, VECTOR_COSTS } from "./costs.ts";
import { chooseProcessor, featuresOf } from "./features.ts";
import { linkWasm } from "./link/index.ts";

const DATA_LAYOUT = "e-m:e-p:32:32-p10:8:8-p20:8:8-i64:64-i128:128-n32:64-S128-ni:1:10:20";
const compiler = new Compiler();

/** 32-bit WebAssembly, with or without WASI. */
export const target: Target = {
  dataLayout: DATA_LAYOUT,
  classifyC,
  honours: ["coldcc", '"wasm-export-name"', '"wasm-import-module"', '"wasm-import-name"'],
  costsOf: (fn) => (featuresOf(fn).has("simd128") ? VECTOR_COSTS : SCALAR_COSTS),
  // All the functions of a module have the same features in the end.
  canInline: () => true,
  chooseProcessor,
  emit: (module, context) => compiler.emit(module, context),
  link: (inputs, context) => linkWasm(inputs, context, new DataLayout(DATA_LAYOUT)),
};
