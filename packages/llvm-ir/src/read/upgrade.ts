// Intrinsics whose spelling has changed since LLVM 14, or that are named without the suffixes of their types.
import { type FunctionType, nameWithOverloads, types } from "@ordo/core";

/** The position of the parameter that an older form with `count` of them has and LLVM 22's lacks, or -1. */
export function droppedParameter(name: string, count: number): number {
  // The size of the object.
  if (count === 2 && name.startsWith("llvm.lifetime.")) return 0;
  if (count !== 4 || !name.startsWith("llvm.masked.")) return -1;
  // The alignment, without which the access may have any.
  return /^llvm\.masked\.(?:load|gather)\b/.test(name) ? 1 : /^llvm\.masked\.(?:store|scatter)\b/.test(name) ? 2 : -1;
}

/** The name and signature that LLVM 22 gives a function that was declared with these. */
export function upgradeIntrinsic(name: string, type: FunctionType): { name: string; type: FunctionType } {
  if (!name.startsWith("llvm.")) return { name, type };
  const opaque = name.replace(/\.p(\d+)(?:s_.*|[a-z]\w*)/g, ".p$1");
  const dropped = droppedParameter(name, type.parameters.length);
  const upgraded = dropped < 0 ? type : types.function(type.result, type.parameters.toSpliced(dropped, 1));
  return { name: nameWithOverloads(opaque, upgraded), type: upgraded };
}

/** The kind of debug record that a call of this function stands for, if it stands for one. */
export function debugRecordKind(name: string): string | undefined {
  if (!name.startsWith("llvm.dbg.")) return undefined;
  return name === "llvm.dbg.addr" ? "declare" : name.slice("llvm.dbg.".length);
}
