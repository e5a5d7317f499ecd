import { defineRules, type RuleSet } from "@ordo/core";
import { arithmetic } from "./arithmetic.ts";
import { bitwise } from "./bitwise.ts";
import { casts } from "./casts.ts";
import { compares } from "./compares.ts";
import { selects } from "./selects.ts";
import { shifts } from "./shifts.ts";

/** Every rule of `instcombine`. */
export const rules: RuleSet = defineRules(arithmetic, bitwise, shifts, casts, compares, selects);
