export { type CompileOptions, compile, createModule, describePipeline, type Output, optimize } from "./compile.ts";
export { checkManifest } from "./plugins/check-manifest.ts";
export type {
  Manifest,
  ManifestEntry,
  OptionEntry,
  OptionValue,
  Ordering,
  PassEntry,
  Placement,
  Plugin,
  Stage,
  TargetEntry,
} from "./plugins/manifest.ts";
export { nearestName } from "./plugins/spelling.ts";
export type {
  Input,
  InspectionOptions,
  Linkable,
  Options,
  OutputKind,
  PipelineOptions,
  Progress,
  Snapshot,
  Source,
  TargetOptions,
} from "./settings.ts";
export type { HostFunction } from "./wasm/c-library.ts";
export {
  type AnyExports,
  type Instance,
  type InstantiateOptions,
  instantiate,
} from "./wasm/instantiate.ts";
export { type RunOptions, runProgram } from "./wasm/run.ts";
