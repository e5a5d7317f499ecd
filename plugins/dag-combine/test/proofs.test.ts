import { rules } from "@ordo/dag-combine";
import { proveRules, sampleRules } from "@ordo/testkit";
import { expect, test } from "vitest";

test("every rule is proved", { timeout: 3_600_000 }, async () => {
  const proofs = await proveRules(rules, { cache: new URL("../proofs.json", import.meta.url) });
  expect(proofs).toHaveLength(rules.rules.length);
});

test("examples of the rules run the same before and after", () => {
  const beyondTheIr = rules.rules.filter(({ text }) => /mulhi|carry|borrow/.test(text)).map(({ name }) => name);
  expect(sampleRules(rules)).toEqual(beyondTheIr);
});
