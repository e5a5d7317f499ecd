import { existsSync } from "node:fs";
import { join } from "node:path";
import { publint } from "publint";
import { formatMessage } from "publint/utils";
import { expect, test } from "vitest";
import { workspacePackages } from "../../build/packages.mjs";

test.concurrent.each(workspacePackages())("$manifest.name has a README and passes publint", async ({ folder }) => {
  const { messages, pkg } = await publint({ pkgDir: folder, pack: "pnpm", level: "warning" });
  expect(messages.map((message) => formatMessage(message, pkg))).toEqual([]);
  expect(existsSync(join(folder, "README.md"))).toBe(true);
});
