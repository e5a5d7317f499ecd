// The files of a new plugin package: a pass, a rule, their manifest and their tests.

/** What the files are filled in with. */
export interface TemplateValues {
  /** Of the package and its pass. */
  readonly name: string;
  /** The version range of each of Ordo's packages. */
  readonly range: string;
}

const json = (value: object): string => `${JSON.stringify(value, undefined, 2)}\n`;

function packageJson({ name, range }: TemplateValues): string {
  return json({
    name,
    version: "0.1.0",
    description: "A plugin for the Ordo compiler",
    keywords: ["ordo-plugin"],
    type: "module",
    exports: { ".": { types: "./dist/index.d.ts", default: "./dist/index.js" }, "./package.json": "./package.json" },
    files: ["dist"],
    scripts: { build: "tsc", test: "tsc && vitest run", prepack: "tsc" },
    ordo: {
      passes: [
        {
          name,
          description: "Removes loads of what the instruction before has just stored",
          export: "pass",
          stages: ["cleanup"],
          level: 2,
          options: {
            limit: {
              type: "integer",
              default: 1000,
              minimum: 0,
              description: "The most loads to remove from a function",
            },
          },
        },
      ],
      rules: [
        {
          name: `${name}-rules`,
          description: "Cancels a subtraction against an addition",
          export: "rules",
          stages: ["cleanup"],
          level: 2,
        },
      ],
    },
    peerDependencies: { "@ordo/core": range },
    devDependencies: {
      "@ordo/core": range,
      "@ordo/driver": range,
      "@ordo/testkit": range,
      typescript: "^7.1.2",
      vitest: "^4.1.12",
    },
  });
}

const TSCONFIG = json({
  compilerOptions: {
    target: "es2023",
    module: "nodenext",
    strict: true,
    declaration: true,
    skipLibCheck: true,
    rootDir: "src",
    outDir: "dist",
  },
  include: ["src"],
});

const SOURCE = `import { defineFunctionPass, defineRules } from "@ordo/core";

/** The options that the manifest in package.json declares. */
interface Options {
  readonly limit: number;
}

/** Replaces a load by the value that the instruction just before it stores at the same address. */
export const pass = defineFunctionPass<Options>((fn, context) => {
  let remaining = context.options.limit;
  for (const load of fn.instructions) {
    const store = load.previous;
    if (load.kind !== "load" || store?.kind !== "store") continue;
    // A volatile or atomic access may see something else than what was stored.
    if (!load.isSimple || !store.isSimple) continue;
    if (store.pointer !== load.pointer || store.value.type !== load.type) continue;
    if (remaining-- === 0) return;
    context.remark(load, "the load reads what was just stored");
    context.count("loads-removed");
    load.replaceAllUsesWith(store.value);
    load.erase();
  }
});

/** Peepholes are equations, and the tests prove each of them. */
export const rules = defineRules({
  "add-of-sub": "add(sub(x, y), y) => x",
});
`;

const test = ({ name }: TemplateValues): string => `import { compile, loadPlugin } from "@ordo/driver/node";
import { proveRules } from "@ordo/testkit";
import { expect, test } from "vitest";
import { rules } from "../dist/index.js";

const plugins = [loadPlugin(new URL("..", import.meta.url))];

/** The IR of a function with this body, after the -O2 pipeline of this plugin alone. */
function optimize(body: string): Promise<string> {
  const text = \`define i32 @f(ptr %p, i32 %x, i32 %y) {\\n\${body}\\n}\`;
  return compile(text, { plugins, emit: "ir", verifyEach: true });
}

test("${name} removes a load of what was just stored", async () => {
  const result = await optimize(\`
    store i32 %x, ptr %p
    %loaded = load i32, ptr %p
    ret i32 %loaded\`);
  expect(result).toContain("ret i32 %x");
  expect(result).not.toContain("load");
});

test("${name} keeps a volatile load", async () => {
  const result = await optimize(\`
    store i32 %x, ptr %p
    %loaded = load volatile i32, ptr %p
    ret i32 %loaded\`);
  expect(result).toContain("ret i32 %loaded");
});

test("the rule cancels a subtraction", async () => {
  const result = await optimize(\`
    %difference = sub i32 %x, %y
    %sum = add i32 %y, %difference
    ret i32 %sum\`);
  expect(result).toContain("ret i32 %x");
});

test("Z3 proves every rule", { timeout: 120_000 }, async () => {
  const proofs = await proveRules(rules);
  expect(proofs.map((proof) => proof.verdict)).toEqual(["proved"]);
});
`;

const VITEST_CONFIG = `import { defineConfig } from "vitest/config";

export default defineConfig({
  // Built code loads natively, so that the tests and the plugin share one copy of Ordo's core.
  test: { server: { deps: { external: [/\\/dist\\//] } } },
});
`;

const readme = ({ name }: TemplateValues): string => `# ${name}

A plugin for the Ordo compiler. Once it is installed beside Ordo, its pass and its rules run at \`-O2\`.

\`\`\`sh
npm install
npm test
ordo opt -load-pass-plugin=. -passes=${name} input.ll
\`\`\`

| Where | What |
| --- | --- |
| \`src/index.ts\` | The pass and the rules |
| The \`ordo\` field of \`package.json\` | Their names, options and places in the pipeline |
| \`test/plugin.test.ts\` | What they must do, what they must refuse, and the proof of the rules |
`;

/** The contents of each file, by its path. */
export function templateFiles(values: TemplateValues): Record<string, string> {
  return {
    "package.json": packageJson(values),
    "tsconfig.json": TSCONFIG,
    "vitest.config.ts": VITEST_CONFIG,
    ".gitignore": "node_modules/\ndist/\n",
    "README.md": readme(values),
    "src/index.ts": SOURCE,
    "test/plugin.test.ts": test(values),
  };
}
