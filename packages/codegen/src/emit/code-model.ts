// Code models: how far from the code, and from address 0, things may lie. Under the medium one, large variables go in
// sections of their own, which linkers put last, so that everything else stays within reach of a 32-bit offset.
import { type Global, isSized, type Module, stripConstantOffsets } from "@ordo/core";

const MODELS = ["tiny", "small", "kernel", "medium", "large"] as const;
const DEFAULT_LARGE_DATA_THRESHOLD = 65536;
const LARGE_SECTION = /^\.l(?:bss|data|rodata)(?:\.|$)/;

/** What `-mcmodel` says. */
export function codeModelOf(module: Module): (typeof MODELS)[number] {
  return MODELS[module.flag("Code Model") ?? 1];
}

/** Whether a variable, or the one that an alias names, may lie over 2 GB from the code. */
export function isFarData(global: Global): boolean {
  const { module } = global;
  let variable = global;
  while (variable.kind === "alias") {
    const { base } = stripConstantOffsets(variable.target, module.dataLayout);
    if (!base.isGlobal()) return false;
    variable = base;
  }
  if (variable.kind !== "variable" || variable.threadLocal !== "none" || module.dataLayout.pointerBits < 64)
    return false;
  const own = variable.annotations.find((annotation) => annotation.startsWith("code_model"));
  if (own !== undefined) return own.includes("large");
  if (variable.section) return LARGE_SECTION.test(variable.section);
  if (codeModelOf(module) !== "medium") return false;
  // `extern char array[]` has no size here, but may have any.
  const size = isSized(variable.valueType) ? module.dataLayout.sizeOf(variable.valueType) : 0;
  return size === 0 || size > (module.flag("Large Data Threshold") ?? DEFAULT_LARGE_DATA_THRESHOLD);
}
