// Keeps docs/proofs.md in step with the plugins. `npx vitest run proof-status -u` rewrites it.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";

const PLUGINS = new URL("../../../plugins/", import.meta.url);

/** The modules of a combiner that only drive or support its rewrites. */
const SUPPORT = /^(index|combine|combiner|users|rules\/.*|carries\/(index|flags|sum|hypothesis|truth-tables))\.ts$/;

function statusOf(plugin) {
  const proofs = Object.entries(JSON.parse(readFileSync(new URL(`${plugin}/proofs.json`, PLUGINS), "utf8")));
  const bounded = proofs.flatMap(([rule, entry]) =>
    entry.includes("up to") ? [{ rule, width: Number(entry.match(/i(\d+) /)[1]) }] : [],
  );
  const modules = readdirSync(new URL(`${plugin}/src`, PLUGINS), { recursive: true })
    .map((file) => file.replaceAll("\\", "/"))
    .sort();
  return {
    plugin,
    count: proofs.length,
    bounded,
    code: modules.filter((file) => file.endsWith(".ts") && !SUPPORT.test(file)),
  };
}

const names = (items) => items.map((item) => `\`${item}\``).join(", ");

function boundedRows({ plugin, bounded }) {
  const widths = [...new Set(bounded.map(({ width }) => width))].sort((a, b) => b - a);
  return widths.map(
    (width) =>
      `| \`${plugin}\` | ${width} | ${names(bounded.filter((proof) => proof.width === width).map(({ rule }) => rule))} |`,
  );
}

test("the manual has the present numbers of proved and unproved rewrites", async () => {
  const plugins = readdirSync(PLUGINS)
    .sort()
    .filter((plugin) => existsSync(new URL(`${plugin}/proofs.json`, PLUGINS)))
    .map(statusOf);
  const page = [
    "# Proof status",
    "",
    "What Z3 has [proved](rules.md#proofs) of Ordo's peephole rewrites. `npx vitest run proof-status -u` writes this page.",
    "",
    "| Plugin | Rules | Proved at 1, 8, 32 and 64 bits | Proved at smaller widths only | Families of unproved rewrites |",
    "| --- | --- | --- | --- | --- |",
    ...plugins.map(
      ({ plugin, count, bounded, code }) =>
        `| \`${plugin}\` | ${count} | ${count - bounded.length} | ${bounded.length} | ${code.length} |`,
    ),
    "",
    "## Proved at smaller widths only",
    "",
    "Z3 gives up on these beyond some width. Most multiply, divide, or shift by an unknown amount.",
    "",
    "| Plugin | Up to bits | Rules |",
    "| --- | --- | --- |",
    ...plugins.flatMap(boundedRows),
    "",
    "## Unproved",
    "",
    "What cannot be a rule is ordinary code, one family to a module, and is checked by tests alone. So are constant folding,",
    "the simplifications of `@ordo/analysis`, the legalizer's expansions, and the passes that are not peepholes.",
    "",
    "| Plugin | Modules |",
    "| --- | --- |",
    ...plugins.map(({ plugin, code }) => `| \`${plugin}\` | ${names(code)} |`),
    "",
  ];
  await expect(page.join("\n")).toMatchFileSnapshot("../../../docs/proofs.md");
});
