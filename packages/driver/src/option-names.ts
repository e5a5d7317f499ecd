// A misspelt option must not pass for a default. The type of the list keeps it complete.
import { CompileError } from "@ordo/core";
import { nearestName } from "./plugins/spelling.ts";
import type { Options } from "./settings.ts";

const OPTIONS: Readonly<Record<keyof Options | "emit" | "clang", true>> = {
  // A project names its front end, and is passed as options.
  clang: true,
  bisectLimit: true,
  cpu: true,
  dataSections: true,
  defaultTriple: true,
  disable: true,
  emit: true,
  enable: true,
  features: true,
  files: true,
  functionSections: true,
  ignoreOptnone: true,
  level: true,
  libraries: true,
  libraryPaths: true,
  log: true,
  missedRemarks: true,
  nostdlib: true,
  onProgress: true,
  onSnapshot: true,
  passes: true,
  plugins: true,
  printAfter: true,
  printBefore: true,
  printChanged: true,
  printFunctions: true,
  rdynamic: true,
  relocationModel: true,
  remarks: true,
  rpath: true,
  set: true,
  shared: true,
  skipNothing: true,
  soname: true,
  static: true,
  statistics: true,
  timings: true,
  triple: true,
  verifyEach: true,
  viewDag: true,
};

/** Throws if an option is given that means nothing. */
export function refuseUnknownOptions(options: Options): void {
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined || Object.hasOwn(OPTIONS, name)) continue;
    const nearest = nearestName(name, Object.keys(OPTIONS));
    const note =
      name === "output" ? "only the compile of @ordo/driver/node writes files" : nearest && `did you mean ${nearest}?`;
    throw new CompileError(`there is no option named ${name}`, { notes: note ? [note] : [] });
  }
}
