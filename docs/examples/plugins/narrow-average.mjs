// A DAG rule: the average of two words, without the wider sum, which on i386 would take two registers.
//   ordo llc -load-pass-plugin=narrow-average.mjs -mtriple=i386-linux-gnu -stats program.ll
import { defineRules } from "@ordo/core";

export const manifest = {
  rules: [
    {
      name: "narrow-average",
      description: "Averages two integers without widening them",
      stages: ["before-legalize"],
      before: ["dag-combine"],
    },
  ],
};

export default defineRules({
  unsigned: "trunc(lshr(add(zext(x), zext(y)), 1)) => add(and(x, y), lshr(xor(x, y), 1)) if width(x) > 1",
  signed: "trunc(ashr(add(sext(x), sext(y)), 1)) => add(and(x, y), ashr(xor(x, y), 1)) if width(x) > 1",
});
