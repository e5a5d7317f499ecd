import { proveRules } from "@ordo/testkit";
import { test } from "vitest";
import { rules } from "../src/index.ts";

test("every rule is proved", () => proveRules(rules, { cache: new URL("../proofs.json", import.meta.url) }), 3_600_000);
