// Rehearses releases from a copy of the checkout, against verdaccio on loopback. Everything is published there, and
// only third-party dependencies come from the registry that npm is set to use.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import type { Server } from "node:http";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { runServer } from "verdaccio";
import { afterAll, beforeAll, expect, test } from "vitest";
import { workspacePackages } from "../../build/packages.mjs";

const RELEASED = "@ordo/tokenfactor";

const root = fileURLToPath(new URL("../../..", import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), "ordo-release-"));
const checkout = join(scratch, "checkout");
let server: Server;
let registry: string;

async function run(cwd, line, env = {}) {
  const [program, ...args] = line.split(" ");
  const options = { cwd, env: { ...process.env, CI: "true", ...env }, maxBuffer: 2 ** 28 };
  try {
    return (await promisify(execFile)(program, args, options)).stdout;
  } catch (error) {
    throw new Error(`${line} failed:\n${error.stdout}${error.stderr}`);
  }
}

const publish = (cwd, line) => run(cwd, line, { npm_config_registry: registry });

/** Verdaccio lets anyone publish, but clients refuse to without some token. */
function useRegistry(folder) {
  writeFileSync(
    join(folder, ".npmrc"),
    `@ordo:registry=${registry}\n${registry.replace("http:", "")}:_authToken=none\n`,
  );
}

async function publishedVersions() {
  const versions = [];
  for (const { manifest } of workspacePackages()) {
    const packument = await (await fetch(registry + manifest.name)).json();
    versions.push(...Object.keys(packument.versions ?? {}).map((version) => `${manifest.name}@${version}`));
  }
  return versions;
}

async function startRegistry() {
  const application = await runServer({
    self_path: join(scratch, "verdaccio.yaml"),
    storage: join(scratch, "storage"),
    packages: { "**": { access: "$all", publish: "$all" } },
    log: { type: "stdout", level: "fatal" },
    web: { enable: false },
  });
  server = application.listen(0, "127.0.0.1");
  await once(server, "listening");
  registry = `http://127.0.0.1:${server.address().port}/`;
}

async function copyCheckout() {
  const skipped = ["node_modules", ".git", ".bootstrap", ".turbo", "test"];
  const isPendingChangeset = (path) => /\.changeset\/.*\.md$/.test(path);
  cpSync(root, checkout, {
    recursive: true,
    filter: (path) => path === root || !(skipped.includes(basename(path)) || isPendingChangeset(path)),
  });
  await run(checkout, "pnpm install --frozen-lockfile --prefer-offline --ignore-scripts");
  await run(checkout, "git init --quiet --initial-branch=main");
  await run(
    checkout,
    "git -c user.name=test -c user.email=test@example.com commit --quiet --allow-empty --message=start",
  );
  useRegistry(checkout);
}

async function publishThirdPartyPlugin() {
  const folder = join(scratch, "third-party");
  await run(scratch, `node ${join(checkout, "packages/cli/bin/ordo.js")} plugins new third-party`);
  mkdirSync(join(folder, "node_modules/@ordo"), { recursive: true });
  symlinkSync(join(checkout, "packages/core"), join(folder, "node_modules/@ordo/core"));
  useRegistry(folder);
  await publish(folder, `npm publish --registry=${registry}`);
}

beforeAll(async () => {
  await startRegistry();
  await copyCheckout();
  await publish(checkout, `pnpm --recursive publish --no-git-checks --registry=${registry}`);
  await publishThirdPartyPlugin();
});

afterAll(() => {
  server?.close();
  rmSync(scratch, { recursive: true });
});

test("changesets releases one plugin alone", async () => {
  const before = await publishedVersions();
  expect(before).toHaveLength(workspacePackages().length);
  writeFileSync(join(checkout, ".changeset/one.md"), `---\n"${RELEASED}": minor\n---\n\nA rehearsal.\n`);
  await publish(checkout, "changeset version");
  await publish(checkout, "changeset publish --no-git-tag");
  const added = (await publishedVersions()).filter((version) => !before.includes(version));
  expect(added).toEqual([expect.stringMatching(`^${RELEASED}@\\d+\\.\\d+\\.0$`)]);
});

test.each([
  ["npm", "npm install --no-audit --no-fund"],
  ["pnpm", `pnpm install --store-dir=${join(scratch, "store")}`],
])("%s installs it beside a third party's plugin", async (name, install) => {
  const folder = join(scratch, `under-${name}`);
  mkdirSync(folder);
  const dependencies = {
    "@ordo/cli": "*",
    [RELEASED]: "*",
    "third-party": `${registry}third-party/-/third-party-0.1.0.tgz`,
  };
  writeFileSync(join(folder, "package.json"), JSON.stringify({ private: true, dependencies }));
  writeFileSync(
    join(folder, "f.ll"),
    "define i32 @f(ptr %p) { store i32 7, ptr %p  %x = load i32, ptr %p  ret i32 %x }",
  );
  useRegistry(folder);
  await run(folder, install);

  const [released, thirdParty, ...others] = JSON.parse(await run(folder, "node_modules/.bin/ordo plugins --json"));
  expect([released.name, thirdParty.name, others]).toEqual([RELEASED, "third-party", []]);
  expect((await publishedVersions()).findLast((version) => version.startsWith(RELEASED))).toBe(
    `${RELEASED}@${released.version}`,
  );
  expect(await run(folder, "node_modules/.bin/ordo opt -O2 f.ll")).toContain("ret i32 7");
});
