import { defineRules, type RuleSet } from "@ordo/core";
import { algebra } from "./algebra.ts";
import { compares } from "./compares.ts";
import { extensions } from "./extensions.ts";
import { logic } from "./logic.ts";
import { selects } from "./selects.ts";
import { shifts } from "./shifts.ts";

/** The rewrite rules of `dag-combine`. */
export const rules: RuleSet = defineRules(extensions, algebra, logic, shifts, compares, selects);
