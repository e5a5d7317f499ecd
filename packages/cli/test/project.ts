import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

export const COMMAND = fileURLToPath(new URL("../bin/ordo.js", import.meta.url));

/** A folder outside the checkout that holds these files, where the command has no first-party plugin. */
export function project(files = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "ordo-cli-")));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [path, contents] of Object.entries({ "package.json": {}, ...files })) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), typeof contents === "string" ? contents : JSON.stringify(contents));
  }
  return {
    folder,
    read: (path) => readFileSync(join(folder, path), "utf8"),
    ordo: (line, options = {}) =>
      spawnSync(process.execPath, [COMMAND, ...line.split(" ")], { cwd: folder, encoding: "utf8", ...options }),
  };
}

/** The files of a package in `folder` whose one pass prints `NAME ran with GREETING`. */
export function passPackage(folder, name, json = {}) {
  const options = { greeting: { type: "string", default: "hello" } };
  const passes = [{ name, description: "Greets", module: "./index.js", stages: ["late"], options }];
  return {
    [`${folder}/package.json`]: { name, version: "2.0.0", type: "module", ordo: { passes }, ...json },
    [`${folder}/index.js`]: `import { defineFunctionPass } from "@ordo/core";
      export default defineFunctionPass((_, context) => context.print("${name} ran with " + context.options.greeting));`,
  };
}

/** A target for any Linux, in one file. Its executables are shell scripts that exit with their argument count. */
export const SCRIPT_TARGET = `
  import { neutralProcessors } from "@ordo/core";
  export const manifest = { targets: [{ name: "script", description: "A mock", triples: ["mock-linux", "*linux*"] }] };
  export const script = {
    ...neutralProcessors,
    dataLayout: "e",
    emit: (module, { format, level }) => Buffer.from(\`\${format} -O\${level} \${module.functions.map((fn) => fn.name)}\`),
    link: (inputs, { libraries }) =>
      Buffer.from(\`#!/bin/sh\\necho "\${inputs.map(({ name }) => name)} \${libraries} $1"\\nexit $#\\n\`),
  };`;

export const PROGRAM = "define i32 @main() {\n  %unused = add i32 1, 2\n  ret i32 0\n}\n";
