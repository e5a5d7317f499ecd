// Intrinsics whose spelling has changed since LLVM 14, or that are named without the suffixes of their types.
import { type FunctionType, nameWithOverloads, types } from "@ordo/core";

/** The name and signature that LLVM 22 gives a function that was declared with these. */
export function upgradeIntrinsic(name: string, type: FunctionType): { name: string; type: FunctionType } {
  if (!name.startsWith("llvm.")) return { name, type };
  const opaque = name.replace(/\.p(\d+)(?:s_.*|[a-z]\w*)/g, ".p$1");
  const hasSize = name.startsWith("llvm.lifetime.") && type.parameters.length === 2;
  const upgraded = hasSize ? types.function(type.result, type.parameters.slice(1)) : type;
  return { name: nameWithOverloads(opaque, upgraded), type: upgraded };
}

/** The kind of debug record that a call of this function stands for, if it stands for one. */
export function debugRecordKind(name: string): string | undefined {
  if (!name.startsWith("llvm.dbg.")) return undefined;
  return name === "llvm.dbg.addr" ? "declare" : name.slice("llvm.dbg.".length);
}
