import { spawnSync } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { PROGRAM, passPackage, project } from "./project.ts";

const root = fileURLToPath(new URL("../../..", import.meta.url));
const dependingOn = (...names) => ({
  "package.json": { devDependencies: Object.fromEntries(names.map((name) => [name, "*"])) },
  "a.ll": PROGRAM,
});

test("only declared dependencies are found, and listing them runs no code", () => {
  const { ordo } = project({
    ...dependingOn("declared", "not-installed"),
    ...passPackage("node_modules/declared", "declared"),
    ...passPackage("node_modules/stray", "stray"),
    "node_modules/declared/index.js": "process.exit(9)",
  });
  expect(JSON.parse(ordo("plugins --json").stdout)).toMatchObject([
    { name: "declared", version: "2.0.0", contributions: [{ kind: "pass", name: "declared" }] },
  ]);
  expect(ordo("plugins").stdout).toContain("declared.greeting=hello");
});

test("a collection's plugins are found behind pnpm's links", () => {
  const store = "node_modules/.pnpm/all@1/node_modules";
  const { ordo, folder } = project({
    ...dependingOn("all"),
    [`${store}/all/package.json`]: { name: "all", ordo: { collection: true }, dependencies: { inner: "*" } },
    ...passPackage(`${store}/inner`, "inner"),
  });
  symlinkSync(join(folder, store, "all"), join(folder, "node_modules/all"));
  expect(ordo("opt -O2 a.ll").stderr).toBe("inner ran with hello\n");
});

test("a plugin gets the host's core, not a second copy", () => {
  const { ordo } = project({
    ...dependingOn("greet"),
    ...passPackage("node_modules/greet", "greet", { peerDependencies: { "@ordo/core": ">=1" } }),
    "node_modules/@ordo/core/package.json": { name: "@ordo/core", version: "1.0.0", main: "index.js" },
    "node_modules/@ordo/core/index.js": "throw new Error('the second copy')",
  });
  expect(ordo("opt -O2 a.ll").stderr).toBe("greet ran with hello\n");
});

test("a wrong core version is refused before the plugin is imported", () => {
  const { ordo } = project({
    ...dependingOn("future"),
    ...passPackage("node_modules/future", "future", { peerDependencies: { "@ordo/core": "^99.0.0" } }),
  });
  expect(ordo("opt -O2 a.ll").stderr).toMatch(
    /^error: future needs @ordo\/core \^99\.0\.0, but this Ordo has @ordo\/core \d+\.\d+/,
  );
  expect(ordo("opt -O2 --disable=future a.ll").status).toBe(0);
});

test("-load-pass-plugin takes a folder, or one file that names its pass", () => {
  const files = passPackage("folder", "greet");
  const { ordo } = project({ ...files, "first-try.mjs": files["folder/index.js"], "a.ll": PROGRAM });
  expect(ordo("opt -load-pass-plugin=folder -passes=greet<greeting=hi> a.ll").stderr).toBe("greet ran with hi\n");
  expect(ordo("opt -load-pass-plugin=first-try.mjs -O2 -print-pipeline-passes").stdout).toContain("first-try");
  expect(ordo("opt -load-pass-plugin=absent a.ll").stderr).toContain("there is no such file or folder");
});

test("ordo.config.json configures plugins, and the command line outranks it", () => {
  const { ordo } = project({
    ...passPackage("one", "one"),
    ...passPackage("two", "two"),
    "ordo.config.json": { load: ["one", "two"], disable: ["two"], options: { one: { greeting: "ahoy" } } },
    "a.ll": PROGRAM,
  });
  expect(ordo("opt -O2 a.ll").stderr).toBe("one ran with ahoy\n");
  expect(ordo("opt -O2 --set=one.greeting=hi --enable=two a.ll").stderr).toBe("one ran with hi\ntwo ran with hello\n");
  expect(project({ "ordo.config.json": { disabel: [] } }).ordo("plugins").stderr).toContain('did you mean "disable"?');
});

test("a pass and its package outrank each other from the command line", () => {
  const files = { ...passPackage("one", "one", { name: "package" }), "a.ll": PROGRAM };
  const said = (configuration, flags) =>
    project({ ...files, "ordo.config.json": { load: ["one"], ...configuration } }).ordo(`opt -O2 ${flags} a.ll`).stderr;
  expect(said({ enable: ["one"], options: { one: { greeting: "ahoy" } } }, "--disable=package")).toBe("");
  expect(said({ disable: ["package"] }, "--enable=one")).toBe("one ran with hello\n");
  expect(said({ disable: ["one"] }, "--enable=package")).toBe("one ran with hello\n");
});

test("a name to disable need not be installed, but may not be misspelt", () => {
  const said = (...disable) => project({ "ordo.config.json": { disable } }).ordo("opt -O2", { input: "" }).stderr;
  expect(said("gvn", "@ordo/sroa", "somebody-elses")).toBe("");
  const slips = { " GVN ": "gvn", gnv: "gvn", instcombin: "instcombine", ipo: "@ordo/ipo" };
  for (const [slip, name] of Object.entries(slips)) expect(said(slip)).toContain(`did you mean "${name}"?`);
});

test("a new plugin builds, passes its tests and joins -O2", () => {
  const { ordo, folder } = project();
  expect(ordo("plugins new my-pass").status).toBe(0);
  expect(ordo("plugins new my-pass").stderr).toContain("already exists");
  const cwd = join(folder, "my-pass");
  const installed = {
    vitest: "node_modules/vitest",
    ...Object.fromEntries(["core", "driver", "testkit"].map((name) => [`@ordo/${name}`, `packages/${name}`])),
  };
  for (const [name, path] of Object.entries(installed)) {
    mkdirSync(dirname(join(cwd, "node_modules", name)), { recursive: true });
    symlinkSync(join(root, path), join(cwd, "node_modules", name));
  }
  const env = { ...process.env, PATH: `${join(root, "node_modules/.bin")}:${process.env.PATH}` };
  const { status, stdout, stderr } = spawnSync("npm", ["test"], { cwd, env, encoding: "utf8" });
  expect(status, stdout + stderr).toBe(0);
  expect(ordo("opt -load-pass-plugin=my-pass -O2 -print-pipeline-passes").stdout).toContain("my-pass,my-pass-rules");
});
