import { rules } from "@ordo/dag-combine";
import { proveRules } from "@ordo/testkit";
import { expect, test } from "vitest";

test("every rule is proved", { timeout: 3_600_000 }, async () => {
  const proofs = await proveRules(rules, { cache: new URL("../proofs.json", import.meta.url) });
  expect(proofs).toHaveLength(rules.rules.length);
});
