import { proveRules, sampleRules } from "@ordo/testkit";
import { expect, test } from "vitest";
import { rules } from "../src/index.ts";

test("every rule is proved", () => proveRules(rules, { cache: new URL("../proofs.json", import.meta.url) }), 3_600_000);

test("examples of the rules run the same before and after", () => {
  expect(sampleRules(rules)).toEqual([]);
});
