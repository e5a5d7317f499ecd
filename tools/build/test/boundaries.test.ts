import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, expect, test } from "vitest";

const root = fileURLToPath(new URL("../../..", import.meta.url));
const workspace = mkdtempSync(join(tmpdir(), "ordo-boundaries-"));
afterAll(() => rmSync(workspace, { recursive: true }));

const configuration = JSON.parse(readFileSync(join(root, "biome.json"), "utf8"));
writeFileSync(join(workspace, "biome.json"), JSON.stringify({ ...configuration, vcs: { enabled: false } }));

/** The rules that an import breaks, in a copy of the configuration beside the package's real manifest. */
function brokenRules(file, specifier) {
  const manifest = join(...file.split("/").slice(0, 2), "package.json");
  mkdirSync(dirname(join(workspace, file)), { recursive: true });
  writeFileSync(join(workspace, manifest), readFileSync(join(root, manifest)));
  writeFileSync(join(workspace, file), `import { thing } from "${specifier}";\n\nexport const copy = thing;\n`);
  const biome = join(root, "node_modules/.bin/biome");
  const { stdout } = spawnSync(biome, ["lint", "--reporter=github", file], { cwd: workspace, encoding: "utf8" });
  return [...stdout.matchAll(/^::error title=lint\/\w+\/(\w+)/gm)].map((match) => match[1]);
}

test.each([
  ["packages/core/src/probe.ts", "@ordo/analysis", "noRestrictedImports"],
  ["packages/codegen/src/probe.ts", "@ordo/x86", "noRestrictedImports"],
  ["packages/driver/src/probe.ts", "@ordo/gvn", "noRestrictedImports"],
  ["packages/elf/src/probe.ts", "../../core/src/index.ts", "noRestrictedImports"],
  ["packages/driver/src/probe.ts", "node:fs", "noNodejsModules"],
  ["plugins/gvn/src/probe.ts", "@ordo/sroa", "noRestrictedImports"],
  ["plugins/gvn/src/probe.ts", "node:fs", "noNodejsModules"],
  ["plugins/gvn/src/probe.ts", "left-pad", "noUndeclaredDependencies"],
])("%s may not import %s", (file, specifier, rule) => {
  expect(brokenRules(file, specifier)).toContain(rule);
});

test.each([
  ["packages/analysis/src/probe.ts", "@ordo/core"],
  ["packages/cli/src/probe.ts", "@ordo/driver/node"],
  ["packages/driver/src/node/probe.ts", "node:fs"],
  ["plugins/gvn/src/probe.ts", "@ordo/analysis"],
])("%s may import %s", (file, specifier) => {
  expect(brokenRules(file, specifier)).toEqual([]);
});

test("every package has a boundary of its own", () => {
  const bounded = configuration.overrides.flatMap((override) =>
    override.linter.rules.style?.noRestrictedImports ? override.includes : [],
  );
  for (const name of readdirSync(join(root, "packages"))) expect(bounded).toContain(`packages/${name}/src/**`);
});
