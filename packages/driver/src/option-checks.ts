// A misspelt or mistyped option must not pass for a default. The type of the table keeps it complete.
import { CompileError } from "@ordo/core";
import { nearestName } from "./plugins/spelling.ts";
import type { Options } from "./settings.ts";

/** What each option takes: a kind of value, or one of a list. */
// biome-ignore format: one kind a line
const OPTIONS: Readonly<Record<keyof Options | "emit" | "clang", string | readonly unknown[]>> = {
  level: [0, 1, 2, 3], emit: ["ir", "assembly", "object", "executable"], relocationModel: ["pic", "static"],
  // A project names its front end, and is passed as options.
  clang: "string",
  cpu: "string", defaultTriple: "string", features: "string", passes: "string", soname: "string", triple: "string",
  disable: "array", enable: "array", libraries: "array", libraryPaths: "array", plugins: "array", rpath: "array",
  printAfter: "array", printBefore: "array", printFunctions: "array", viewDag: "array",
  dataSections: "boolean", functionSections: "boolean", ignoreOptnone: "boolean", nostdlib: "boolean", rdynamic: "boolean",
  printChanged: "boolean", shared: "boolean", skipNothing: "boolean", static: "boolean", verifyEach: "boolean",
  files: "object", missedRemarks: "object", remarks: "object", set: "object", statistics: "object", timings: "object",
  log: "function", onProgress: "function", onSnapshot: "function",
  bisectLimit: "number",
};

function unknownOption(name: string): CompileError {
  const nearest = nearestName(name, Object.keys(OPTIONS));
  const note =
    name === "output" ? "only the compile of @ordo/driver/node writes files" : nearest && `did you mean ${nearest}?`;
  return new CompileError(`there is no option named ${name}`, { notes: note ? [note] : [] });
}

/** Throws if an option means nothing, or has a value that it cannot take. */
export function checkOptions(options: Options): void {
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined) continue;
    if (!Object.hasOwn(OPTIONS, name)) throw unknownOption(name);
    const taken = OPTIONS[name as keyof typeof OPTIONS];
    const kind = Array.isArray(value) ? "array" : typeof value;
    if (typeof taken === "string" ? kind === taken : taken.includes(value)) continue;
    const wanted =
      typeof taken === "string"
        ? `${/^[ao]/.test(taken) ? "an" : "a"} ${taken}`
        : taken
            .map((each) => JSON.stringify(each))
            .join(", ")
            .replace(/, (?!.*,)/, " or ");
    throw new CompileError(`the option ${name} must be ${wanted}, not ${JSON.stringify(value)}`);
  }
}
