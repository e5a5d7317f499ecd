// `ordo plugins new DIR`: writes a package that builds, passes its tests, and joins `-O2` once it is installed.
import { existsSync, mkdirSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { CompileError } from "@ordo/core";
import { writeOutput } from "@ordo/driver/node";
import { templateFiles } from "./template.ts";

/** The template uses nothing that the first release lacks. */
const ORDO_RANGE = "^1.0.0";

function makeFolder(folder: string): void {
  try {
    mkdirSync(folder, { recursive: true });
  } catch (error) {
    throw new CompileError(`cannot make the folder ${folder}: ${(error as Error).message}`);
  }
}

/** Makes a plugin package in a folder that is new or empty. */
export function newPlugin(folder: string): void {
  const name = basename(resolve(folder));
  if (!/^[a-z][a-z0-9_-]*$/.test(name)) {
    throw new CompileError(`"${name}" cannot name a package and its pass`, {
      notes: ["name the folder with lower-case letters, digits and dashes, as in my-pass"],
    });
  }
  if (existsSync(folder) && (!statSync(folder).isDirectory() || readdirSync(folder).some((file) => file !== ".git"))) {
    throw new CompileError(`${folder} already exists, and is not an empty folder`);
  }
  for (const [path, contents] of Object.entries(templateFiles({ name, range: ORDO_RANGE }))) {
    makeFolder(dirname(join(folder, path)));
    writeOutput(join(folder, path), contents);
  }
  writeOutput(
    "-",
    `Made the plugin ${name}. Its pass is in src/index.ts. Next:\n  cd ${folder}\n  npm install\n  npm test\n`,
  );
}
